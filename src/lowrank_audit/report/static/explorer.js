// The explorer: from the reader's setting to its charts, phase lengths and conditions.
"use strict";

(() => {
  const data = JSON.parse(document.getElementById("explorer-data").textContent);
  const LENGTHS = {
    T1: "T1",
    T1_log_free: "T1 without logs",
    T1_fixed_start: "T1, fixed start",
    T2_prime: "T2′",
    T2: "T2",
    T_star: "T*",
  };
  const NEAR = 1.25; // simulated settings within this factor of the reader's ratio are quoted

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
  }

  function conditionRow(one, _, all) {
    const several = all.some((other) => other.statement !== one.statement);
    const where = element("small", "", several ? format.name(one.statement) : "");
    const from = one.smallest_n === Infinity ? "never" : format.number(one.smallest_n);
    const numbers = [...[one.lhs, one.rhs, one.margin].map(format.number), from];
    return element(
      "tr",
      "",
      element("td", "", one.condition, where),
      element("td", one.met ? "met" : "unmet", one.met ? "yes" : "no"),
      ...numbers.map((text) => element("td", "number", text)),
    );
  }

  function theoremReading(conditions) {
    const own = conditions.filter((one) => one.statement.startsWith("theorem"));
    const met = own.filter((one) => one.met).length;
    return `This setting meets ${met} of the ${own.length} conditions of ${format.name(own[0].statement)}.`;
  }

  /** `prepare(root)` gives a function that draws a checked setting and returns its sentences. */
  function start(paper, prepare, adjust) {
    const root = document.getElementById(`explorer-${paper}`);
    const part = (selector) => root.querySelector(selector);
    root.hidden = false;
    const show = prepare(root);

    function changed(setting) {
      const problem = theory[paper].problem(setting);
      part(".problem").textContent = problem;
      part(".outcome").classList.toggle("stale", Boolean(problem));
      if (problem) return;
      const found = theory[paper].check(setting);
      const options = Object.entries(setting).map(
        ([key, value]) => `--${key === "lam" ? "lambda" : key} ${key === "k" ? value : format.general(value)}`,
      );
      part(".conditions").replaceChildren(...found.conditions.map(conditionRow));
      part(".reading").textContent = [theoremReading(found.conditions), ...show(setting, found)].join(" ");
      part(".command").textContent = `lowrank-audit check ${paper} ${options.join(" ")}`;
    }

    controls.bind(part("form"), data[paper], changed, adjust);
  }

  function descent(root) {
    const draw = charts.trajectory(root.querySelector("#trajectory"));
    return (setting, found) => {
      draw(setting, found);
      const items = Object.entries(LENGTHS).map(([key, name]) => {
        const text = found[key]?.toLocaleString("en-US", { maximumFractionDigits: 1 }) ?? "none";
        return element("div", "", element("dt", "", name), element("dd", key, text));
      });
      root.querySelector(".lengths").replaceChildren(...items);
      const sentences = Object.entries(found.reasons).map(([key, why]) => `No ${LENGTHS[key]}: ${why}.`);
      if (found.phase_two_is_empty) {
        sentences.push("T1 does not come before T2, so by Lemma 5.1’s own definition Phase II is empty.");
      }
      return sentences;
    };
  }

  function tieStartToSize(key, set, read) {
    const { tied } = document.querySelector("#explorer-completion form").elements;
    if (key === "beta0") tied.checked = false;
    else if (tied.checked && read("n") >= 2) set("beta0", 1 / read("n"));
  }

  function blockModel(root) {
    const drawings = [
      charts.recovery(root.querySelector("#recovery"), data.recovery),
      charts.plane(root.querySelector("#plane")),
    ];
    root.querySelector(".c0").textContent = theory.C0;
    return (setting) => {
      drawings.forEach((draw) => draw(setting));
      const ratio = theory.sbm.informationRatio(setting);
      const near = data.recovery.filter(
        (cell) => cell.method === "mst" && Math.abs(Math.log(cell.information_ratio / ratio)) <= Math.log(NEAR),
      );
      const total = (key) => format.number(near.reduce((sum, cell) => sum + cell[key], 0));
      return [
        `Its information ratio is ${format.number(ratio)}.`,
        near.length
          ? `At the simulated settings within a factor ${NEAR} of that, the paper’s method (mst) was exact in ${total("successes")} of ${total("trials")} trials.`
          : `No simulated setting is within a factor ${NEAR} of that.`,
      ];
    };
  }

  start("completion", descent, tieStartToSize);
  start("sbm", blockModel);
})();
