// Keeping each slider and its text field in step. The field holds the value.
"use strict";

const controls = (() => {
  const { log, exp, round } = Math;
  const rounded = (value) => +value.toPrecision(2);
  // A slider moves evenly in `to(value)`. Sizes and starts span a hundred decades, so theirs give
  // most of their length to the first few.
  const SCALES = {
    linear: { to: (x) => x, from: (y) => +y.toFixed(3) },
    whole: { to: (x) => x, from: round },
    log: { to: log, from: (y) => rounded(exp(y)) },
    size: { to: (x) => log(log(x)), from: (y) => rounded(exp(exp(y))) },
    start: { to: (x) => -log(log(1000 / x)), from: (y) => rounded(1000 / exp(exp(-y))) },
  };
  SCALES["from-zero"] = SCALES.log;

  function ends(slider) {
    const { scale, low, high } = slider.dataset;
    return [SCALES[scale], SCALES[scale].to(+low), SCALES[scale].to(+high)];
  }

  function valueOf(slider) {
    const [scale, low, high] = ends(slider);
    if (slider.dataset.scale === "from-zero" && +slider.value === 0) return 0;
    return scale.from(low + (slider.value / slider.max) * (high - low));
  }

  function place(slider, value) {
    const [scale, low, high] = ends(slider);
    const within = Math.min(Math.max(value, slider.dataset.low), slider.dataset.high);
    slider.value = round(((scale.to(within) - low) / (high - low)) * slider.max);
  }

  /** Calls `changed(setting)` now and after each input. `adjust(key, set, read)` may tie values. */
  function bind(form, start, changed, adjust = () => {}) {
    const keys = Object.keys(start);
    const slider = (key) => form.querySelector(`[data-for="${key}"]`);
    const read = (key) => Number(form.elements[key].value.trim() || NaN);

    function set(key, value) {
      form.elements[key].value = format.general(value);
      place(slider(key), value);
    }

    function report() {
      for (const key of keys) slider(key).setAttribute("aria-valuetext", form.elements[key].value);
      changed(Object.fromEntries(keys.map((key) => [key, read(key)])));
    }

    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", ({ target }) => {
      const key = target.dataset.for ?? target.name;
      if (target.dataset.for) form.elements[key].value = format.general(valueOf(target));
      else if (keys.includes(key) && Number.isFinite(read(key))) place(slider(key), read(key));
      adjust(key, set, read);
      report();
    });
    for (const key of keys) set(key, start[key]);
    report();
  }

  return { bind };
})();
