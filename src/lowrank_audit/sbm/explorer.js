// This paper's panel of the explorer: whether the algorithm recovers the clusters in practice.
// `predictRecovery` is generated from predictor.py, and findings.py puts it before this file.
"use strict";

explorer.panel(({ root, met }) => {
  const { ceil, log10, min } = Math;
  const { element } = explorer;
  const [reading, pair] = [element("p", "reading answer"), element("div", "pair")];
  const about = "“mst” is the paper’s algorithm, with our reading of its last step. The predictor is ours, fitted to simulations, and no part of the theorem. Both charts keep your n and k, and the first your q too. In the second, each condition is met below its line, and one with no line is met nowhere.";
  root.append(reading, pair, element("p", "aside", about));
  let [yours, top] = [{ p: 1, q: 0 }, 1];

  const chances = charts.chart(
    pair,
    "The predicted chance of exact recovery against p, with your setting marked",
    {
      scales: { x: { time: false }, y: { range: [-0.04, 1.04] } },
      series: [{}, charts.line("where it was tested", "blue"), charts.line("extrapolated", "quiet", "dotted")],
      axes: [charts.axis("p", { size: 28 }), charts.axis("predicted chance of exact recovery", { size: 36 })],
    },
    (pen) => pen.rule(yours.p, "you", 6),
  );

  const bounds = [
    [charts.line("Theorem 1.1", "blue"), (s) => met("size", s) && met("variance", s)],
    [charts.line("Vu", "orange", "dashed"), (s) => met("vu", s)],
    [charts.line("information limit", "green", "dotted"), (s) => met("information-limit", s)],
  ];
  const plane = charts.chart(
    pair,
    "The part of the (p, q) plane that meets each condition, with your setting marked",
    {
      scales: { x: { time: false }, y: { range: () => [0, top] } },
      series: [{}, { ...charts.line("q = p", "quiet"), width: 1 }, ...bounds.map(([line]) => line)],
      axes: [charts.axis("p", { size: 28 }), charts.axis("q", { size: 44 })],
    },
    (pen) => pen.dot(yours.p, yours.q, "you"),
  );

  /** The largest q at which a condition holds, or null if it fails even at q = 0. */
  function largestQ(s, holds) {
    if (s.p === 0 || !holds({ ...s, q: 0 })) return null;
    let [low, high] = [0, s.p];
    while (high - low > s.p / 1000) {
      const middle = (low + high) / 2;
      if (holds({ ...s, q: middle })) low = middle;
      else high = middle;
    }
    return low;
  }

  const evenly = (low, high) => Array.from({ length: 101 }, (_, i) => low + ((high - low) * i) / 100);

  function show(s) {
    [yours, top] = [s, min(1, 10 ** (ceil(2 * log10(1.5 * s.p)) / 2))];
    reading.textContent = predictRecovery(s).sentence;
    const above = evenly(s.q, min(1, s.q + 3 * (s.p - s.q))).filter((p) => p > s.q);
    const predicted = above.map((p) => predictRecovery({ ...s, p }));
    const where = (tested) => predicted.map((one) => (one.tested === tested ? one.chance : null));
    chances.setData([above, where(true), where(false)]);
    const ps = evenly(0, top);
    plane.setData([ps, ps, ...bounds.map(([, holds]) => ps.map((p) => largestQ({ ...s, p }, holds)))]);
  }

  return {
    show,
    problems: ({ k }) => ({ k: k > 1e9 ? "k must be at most 10⁹." : "" }),
    command: "lowrank-audit check sbm",
  };
});
