// Runs an explorer's form, for explorer.js: it reads and checks the fields, and keeps the sliders and
// the URL in step with them. A parameter is "tied" while it follows its default formula, such as
// β₀ = 1/n, and "free" once the reader sets it.
"use strict";

const controls = (() => {
  const SMALLEST_N = 2; // log n must be positive

  /** `formula` is the limit's text if it depends on other parameters, as in "k must be at most n = 9". */
  function limitText(limit, formula) {
    return formula ? `${formula} = ${format.number(limit)}` : format.number(limit);
  }

  /** Returns what the value must be and is not, or "". A limit that depends on other parameters is
   *  checked only if `withRelativeLimits`. */
  function unmetRequirement(parameter, setting, withRelativeLimits) {
    const value = setting[parameter.name];
    if (!Number.isFinite(value)) return "a number, such as 0.05, 5,000 or 1e-9";
    if (parameter.whole && !Number.isInteger(value)) return "a whole number";
    if (withRelativeLimits || !parameter.low_text) {
      const low = parameter.low(setting);
      if (value < low || (parameter.open_low && value === low)) {
        return `${parameter.open_low ? "above" : "at least"} ${limitText(low, parameter.low_text)}`;
      }
    }
    if (withRelativeLimits || !parameter.high_text) {
      const high = parameter.high(setting);
      if (value > high || (parameter.open_high && value === high)) {
        return `${parameter.open_high ? "below" : "at most"} ${limitText(high, parameter.high_text)}`;
      }
    }
    if (parameter.name === "n" && value < SMALLEST_N) return `at least ${SMALLEST_N}`;
    return "";
  }

  /** Returns pairs of a parameter's name and a message. */
  function rangeProblems(parameters, setting, withRelativeLimits) {
    const problems = [];
    for (const parameter of parameters) {
      const requirement = unmetRequirement(parameter, setting, withRelativeLimits);
      if (requirement) problems.push([parameter.name, `${parameter.symbol} must be ${requirement}.`]);
    }
    return problems;
  }

  /** Calls `onChange(setting)` after each input, with null while a field is wrong.
   *  `panelProblems(setting)` gives the paper's own objections, by the name of their parameter. */
  function bind(root, key, parameters, panelProblems, onChange) {
    const form = root.querySelector("form");
    const field = (name) => document.getElementById(`${key}-${name}`);
    const slider = (name) => document.getElementById(`${key}-${name}-slider`);
    const tieBox = (name) => document.getElementById(`${key}-${name}-tied`); // null if it has no formula
    const isTied = ({ name }) => Boolean(tieBox(name)?.checked);
    const freeParameters = () => parameters.filter((parameter) => !isTied(parameter));
    let lastValidSetting = Object.fromEntries(parameters.map(({ name, usual }) => [name, usual]));

    function showMessage(name, message, isError = false) {
      document.getElementById(`${key}-${name}-problem`).textContent = message;
      field(name).setAttribute("aria-invalid", isError);
    }

    /** Each test runs only if the one before passed, so that one mistake gives one message. */
    function problemsOf(setting) {
      let problems = rangeProblems(freeParameters(), setting, false);
      if (problems.length) return problems;
      problems = rangeProblems(parameters, setting, true);
      if (problems.length) return problems;
      return Object.entries(panelProblems(setting)).filter(([, message]) => message);
    }

    function readSetting() {
      const setting = {};
      for (const parameter of parameters) {
        const { name } = parameter;
        setting[name] = isTied(parameter) ? parameter.start(setting) : format.read(field(name).value);
      }
      return setting;
    }

    /** `activeControl` is the one that the reader is moving, which must not be set under their hand. */
    function update(activeControl) {
      const setting = readSetting();
      const problems = problemsOf(setting);
      const isValid = problems.length === 0;
      if (isValid) lastValidSetting = setting;
      for (const parameter of parameters) {
        const { name } = parameter;
        if (isTied(parameter)) {
          field(name).value = Number.isFinite(setting[name]) ? format.typed(setting[name], 2) : "";
        }
        if (isValid && slider(name) !== activeControl) slider(name).value = sliders.stepOf(parameter, setting);
        slider(name).setAttribute("aria-valuetext", field(name).value);
        showMessage(name, "");
      }
      for (const [name, message] of problems) showMessage(name, message, true);
      onChange(isValid ? setting : null);
    }

    /** Writes texts into the fields. One that is left out takes its default, and is tied to it. */
    function fillFields(texts) {
      for (const { name, usual } of parameters) {
        const text = texts[name] ?? null;
        field(name).value = text ?? format.typed(usual);
        if (tieBox(name)) tieBox(name).checked = text === null;
      }
      update();
    }

    /** Moves to a setting, as if the reader had typed it. */
    function set(setting) {
      fillFields(Object.fromEntries(freeParameters().map(({ name }) => [name, format.typed(setting[name])])));
      address.record(root.id);
    }

    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", ({ target }) => {
      const { name } = target.closest(".control").dataset;
      if (target.type === "range") {
        const parameter = parameters.find((candidate) => candidate.name === name);
        field(name).value = format.typed(sliders.valueAt(Number(target.value), parameter, lastValidSetting));
      }
      const tie = tieBox(name);
      if (tie && target !== tie) tie.checked = false;
      update(target);
      address.record(root.id, target === tie ? null : target);
    });
    address.keep({
      restore(query) {
        fillFields(Object.fromEntries(parameters.map(({ name }) => [name, query.get(`${key}.${name}`)])));
      },
      save(query) {
        const wasChanged = ({ name, usual }) => tieBox(name) || field(name).value !== format.typed(usual);
        if (!freeParameters().some(wasChanged)) return;
        for (const { name } of freeParameters()) query.set(`${key}.${name}`, field(name).value);
      },
    });
    return { set, isTied, warn: showMessage };
  }

  return { bind };
})();
