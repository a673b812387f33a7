// An explorer's form: reading and checking its fields, and keeping sliders and address in step.
"use strict";

const controls = (() => {
  /** What is wrong with a value, or "". Limits that are other parameters wait for `relative`. */
  function problem(one, setting, relative) {
    const value = setting[one.name];
    const must = (words) => `${one.symbol} must be ${words}.`;
    if (!Number.isFinite(value)) return must("a number, such as 0.05, 5,000 or 1e-9");
    if (one.whole && !Number.isInteger(value)) return must("a whole number");
    const ends = [
      [one.low(setting), one.low_text, one.open_low, 1, "above", "at least"],
      [one.high(setting), one.high_text, one.open_high, -1, "below", "at most"],
    ];
    if (one.name === "n") ends.push([2, "", false, 1, "", "at least"]); // log n must be positive
    for (const [limit, text, open, side, strictly, weakly] of ends) {
      if (text && !relative) continue;
      if (side * (value - limit) < 0 || (open && value === limit)) {
        return must(`${open ? strictly : weakly} ${text && `${text} = `}${format.number(limit)}`);
      }
    }
    return "";
  }

  /** Calls `changed(setting)` after each input, with null while a field is wrong.
   *  `more(setting)` may give further problems, by the name of their parameter. */
  function bind(root, key, parameters, more, changed) {
    const form = root.querySelector("form");
    const part = (one, suffix = "") => document.getElementById(`${key}-${one.name}${suffix}`);
    const isTied = (one) => Boolean(part(one, "-tied")?.checked);
    let valid = {}; // the last setting that was

    function say(name, message, wrong = false) {
      part({ name }, "-problem").textContent = message;
      part({ name }).setAttribute("aria-invalid", wrong);
    }

    function problemsOf(setting) {
      const free = parameters.filter((one) => !isTied(one));
      const of = (some, relative) => some.map((one) => [one.name, problem(one, setting, relative)]);
      const stages = [() => of(free, false), () => of(parameters, true), () => Object.entries(more(setting))];
      for (const stage of stages) {
        const found = stage().filter(([, message]) => message);
        if (found.length) return found;
      }
      return [];
    }

    function update(moving) {
      const setting = {};
      for (const one of parameters) {
        setting[one.name] = isTied(one) ? one.start(setting) : format.read(part(one).value);
      }
      const problems = problemsOf(setting);
      if (!problems.length) valid = setting;
      for (const one of parameters) {
        const [value, slider] = [setting[one.name], part(one, "-slider")];
        if (isTied(one)) part(one).value = Number.isFinite(value) ? format.typed(value, 2) : "";
        if (slider !== moving && !problems.length) slider.value = sliders.stepOf(one, setting);
        slider.setAttribute("aria-valuetext", part(one).value);
        say(one.name, "");
      }
      for (const [name, message] of problems) say(name, message, true);
      changed(problems.length ? null : setting);
    }

    /** Writes texts into the fields. One that is left out takes its default, and stays tied to it. */
    function write(texts) {
      for (const one of parameters) {
        const text = texts[one.name] ?? null;
        part(one).value = text ?? format.typed(one.usual);
        if (part(one, "-tied")) part(one, "-tied").checked = text === null;
      }
      update();
    }

    /** Moves to a setting, as if the reader had typed it. */
    function set(setting) {
      const free = parameters.filter((one) => !isTied(one));
      write(Object.fromEntries(free.map(({ name }) => [name, format.typed(setting[name])])));
      address.record(root.id);
    }

    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", ({ target }) => {
      const one = parameters.find(({ name }) => name === target.closest(".control").dataset.name);
      const tie = part(one, "-tied");
      if (target.type === "range") {
        part(one).value = format.typed(sliders.valueAt(+target.value, one, valid));
      }
      if (tie && target !== tie) tie.checked = false;
      update(target);
      address.record(root.id, target === tie ? null : target);
    });
    address.keep({
      restore: (query) =>
        write(Object.fromEntries(parameters.map(({ name }) => [name, query.get(`${key}.${name}`)]))),
      save(query) {
        const free = parameters.filter((one) => !isTied(one));
        if (free.some((one) => part(one, "-tied") || part(one).value !== format.typed(one.usual))) {
          for (const one of free) query.set(`${key}.${one.name}`, part(one).value);
        }
      },
    });
    for (const one of parameters) valid[one.name] = one.usual;
    return { set, isTied, warn: say };
  }

  return { bind };
})();
