// Where a parameter's slider stands for each value. Its scale follows from the parameter's range.
"use strict";

const sliders = (() => {
  const { abs, cbrt, exp, log, max, min, round } = Math;
  const STEPS = 200;
  const rounded = (value, digits = 2) => +value.toPrecision(digits);
  // A slider moves evenly in `to(value)`. Sizes, and what shrinks with them, span a hundred
  // decades, so theirs give most of their length to the first few.
  const SCALES = {
    even: { to: (x) => x, from: (y) => rounded(y, 3) },
    whole: { to: (x) => x, from: round },
    cubic: { to: cbrt, from: (y) => rounded(y ** 3, 3) },
    log: { to: log, from: (y) => rounded(exp(y)) },
    size: { to: (x) => log(log(x)), from: (y) => rounded(exp(exp(y))) },
    shrinking: { to: (x) => -log(log(1000 / x)), from: (y) => rounded(1000 / exp(exp(-y))) },
  };

  /** The scale, and the values at its two ends. */
  function span(parameter, setting) {
    const [low, high, usual] = [parameter.low(setting), parameter.high(setting), parameter.usual];
    if (parameter.name === "n") return [SCALES.size, max(low, 10), min(high, 1e100)];
    if (parameter.whole) {
      const first = max(low, usual - STEPS / 2);
      return [SCALES.whole, first, min(high, first + STEPS)];
    }
    if (parameter.scales < 0 && low === 0 && usual < 10) return [SCALES.shrinking, 1e-100, min(high, 10)];
    if (low === 0 && high <= max(100 * usual, 1)) return [SCALES.cubic, low, high];
    if (low >= 0 && usual > 0) return [SCALES.log, max(low, usual / 100), min(high, 100 * usual)];
    const reach = 10 * max(abs(usual), 1);
    return [SCALES.even, max(low, usual - reach), min(high, usual + reach)];
  }

  function valueAt(step, parameter, setting) {
    const [scale, low, high] = span(parameter, setting);
    if (step === 0 && parameter.low(setting) === 0 && !parameter.open_low) return 0;
    const first = parameter.open_low && low === parameter.low(setting) ? 1 : 0;
    const last = STEPS - (parameter.open_high && high === parameter.high(setting) ? 1 : 0);
    const share = min(max(step, first), last) / STEPS;
    return scale.from(scale.to(low) + share * (scale.to(high) - scale.to(low)));
  }

  function stepOf(parameter, setting) {
    const [scale, low, high] = span(parameter, setting);
    const within = min(max(setting[parameter.name], low), high);
    return round((STEPS * (scale.to(within) - scale.to(low))) / (scale.to(high) - scale.to(low)));
  }

  return { valueAt, stepOf };
})();
