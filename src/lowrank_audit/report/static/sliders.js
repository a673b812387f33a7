// Converts between a slider's step and its parameter's value, for controls.js.
// The slider's scale is chosen from the parameter's range and its usual value.
"use strict";

const sliders = (() => {
  const { abs, cbrt, exp, log, max, min, round } = Math;
  const STEPS = 200; // the `max` of each slider in templates/explorer.html
  const rounded = (value, digits = 2) => Number(value.toPrecision(digits));
  const clamp = (value, low, high) => min(max(value, low), high);
  // A slider moves evenly in `to(value)`, and `from` is the inverse. Sizes, and what shrinks with
  // them, span a hundred decades, so their scales give most of their length to the first few.
  const SCALES = {
    even: { to: (x) => x, from: (y) => rounded(y, 3) },
    whole: { to: (x) => x, from: round },
    cubic: { to: cbrt, from: (y) => rounded(y ** 3, 3) },
    log: { to: log, from: (y) => rounded(exp(y)) },
    size: { to: (x) => log(log(x)), from: (y) => rounded(exp(exp(y))) },
    shrinking: { to: (x) => -log(log(1000 / x)), from: (y) => rounded(1000 / exp(exp(-y))) },
  };

  /** Returns the slider's scale, and the values at its two ends. */
  function rangeOf(parameter, setting) {
    const low = parameter.low(setting);
    const high = parameter.high(setting);
    const { usual } = parameter;
    if (parameter.name === "n") {
      return { scale: SCALES.size, low: max(low, 10), high: min(high, 1e100) };
    }
    if (parameter.whole) {
      const first = max(low, usual - STEPS / 2);
      return { scale: SCALES.whole, low: first, high: min(high, first + STEPS) };
    }
    if (parameter.scales < 0 && low === 0 && usual < 10) {
      return { scale: SCALES.shrinking, low: 1e-100, high: min(high, 10) };
    }
    if (low === 0 && high <= max(100 * usual, 1)) {
      return { scale: SCALES.cubic, low, high };
    }
    if (low >= 0 && usual > 0) {
      return { scale: SCALES.log, low: max(low, usual / 100), high: min(high, 100 * usual) };
    }
    const reach = 10 * max(abs(usual), 1);
    return { scale: SCALES.even, low: max(low, usual - reach), high: min(high, usual + reach) };
  }

  function valueAt(step, parameter, setting) {
    const { scale, low, high } = rangeOf(parameter, setting);
    // No logarithmic scale reaches zero, so the first step stands for it.
    if (step === 0 && parameter.low(setting) === 0 && !parameter.open_low) return 0;
    // The slider stops one step short of an end that the parameter may not take.
    const firstStep = parameter.open_low && low === parameter.low(setting) ? 1 : 0;
    const lastStep = parameter.open_high && high === parameter.high(setting) ? STEPS - 1 : STEPS;
    const share = clamp(step, firstStep, lastStep) / STEPS;
    return scale.from(scale.to(low) + share * (scale.to(high) - scale.to(low)));
  }

  function stepOf(parameter, setting) {
    const { scale, low, high } = rangeOf(parameter, setting);
    const value = clamp(setting[parameter.name], low, high);
    return round((STEPS * (scale.to(value) - scale.to(low))) / (scale.to(high) - scale.to(low)));
  }

  return { valueAt, stepOf };
})();
