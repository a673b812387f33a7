// The explorer's three charts, drawn by uPlot. Each function returns one that redraws its chart.
"use strict";

const charts = (() => {
  const [BLUE, ORANGE, GREEN, INK, GREY] = ["#0072B2", "#D55E00", "#009E73", "#1d1d1b", "#66645e"];
  const FONT = "12px system-ui, sans-serif";
  const HEIGHT = 290;
  const POINTS = 600; // of a trajectory, however long it is
  const { log10, min, max, ceil, floor } = Math;

  const axis = (label, more = {}) => ({
    label,
    font: FONT,
    labelFont: FONT,
    labelSize: 20,
    stroke: GREY,
    grid: { stroke: "#eeece6", width: 1 },
    ticks: { show: false },
    ...more,
  });
  const line = (label, stroke, dash) => ({ label, stroke, dash, width: 2, points: { show: false } });
  const dashName = (dash) => (dash ? (dash[0] > dash[1] ? "dashed" : "dotted") : "solid");
  const plain = (_, ticks) => ticks.map(format.number);

  /** A chart that keeps its element's width. `annotate(plot, pen)` draws over the series. */
  function chart(element, options, annotate) {
    const size = () => ({ width: element.clientWidth, height: HEIGHT });
    const plot = new uPlot(
      {
        ...size(),
        cursor: { show: false },
        legend: { live: false, markers: { dash: (self, i) => dashName(self.series[i].dash) } },
        pxAlign: 0,
        padding: [12, 18, 0, 0],
        hooks: { draw: [(self) => withPen(self, annotate)] },
        ...options,
      },
      options.series.map(() => []),
      element,
    );
    new ResizeObserver(() => plot.setSize(size())).observe(element);
    return plot;
  }

  function withPen(plot, annotate) {
    const { ctx, bbox } = plot;
    const unit = uPlot.pxRatio;
    const write = (text, x, y) => {
      const flipped = x + ctx.measureText(text).width + 8 * unit > bbox.left + bbox.width;
      ctx.textAlign = flipped ? "right" : "left";
      const at = x + (flipped ? -6 : 6) * unit;
      Object.assign(ctx, { strokeStyle: "white", lineWidth: 3 * unit });
      ctx.strokeText(text, at, y);
      ctx.fillText(text, at, y);
    };
    const pen = {
      /** An upright line, labelled on the given row from the bottom. */
      rule(value, text, row) {
        const x = plot.valToPos(value, "x", true);
        Object.assign(ctx, { strokeStyle: INK, lineWidth: unit });
        ctx.beginPath();
        ctx.moveTo(x, bbox.top);
        ctx.lineTo(x, bbox.top + bbox.height);
        ctx.stroke();
        write(text, x, bbox.top + bbox.height - (10 + 16 * row) * unit);
      },
      dot(xValue, yValue, text) {
        const [x, y] = [plot.valToPos(xValue, "x", true), plot.valToPos(yValue, "y", true)];
        ctx.beginPath();
        ctx.arc(x, y, 4 * unit, 0, 2 * Math.PI);
        ctx.fill();
        write(text, x, y - 9 * unit);
      },
    };
    ctx.save();
    ctx.setLineDash([]);
    ctx.font = `${12 * unit}px system-ui, sans-serif`;
    Object.assign(ctx, { fillStyle: INK, textBaseline: "middle", lineJoin: "round" });
    annotate(plot, pen);
    ctx.restore();
  }

  function trajectory(element) {
    let [marks, range] = [[], [0, 1]];
    const plot = chart(
      element,
      {
        scales: { x: { time: false }, y: { range: () => range } },
        series: [
          {},
          line("α, along u", BLUE),
          line("β, the norm", ORANGE, [8, 5]),
          line("γ, across u", GREEN, [2, 4]),
        ],
        axes: [
          axis("step t", { values: plain, size: 28, space: 80 }),
          axis(undefined, {
            incrs: [1, 2, 5, 10, 20, 50, 100, 200],
            values: (_, ticks) => ticks.map(format.power),
          }),
        ],
      },
      (_, pen) => marks.forEach(([text, t], row) => pen.rule(t, text, row)),
    );
    return (s, found) => {
      const settled = max(found.T2 ?? theory.completion.growthTime(s), 0) + 6 / (s.eta * s.lam);
      const last = ceil(min(max(settled, 1.05 * found.T1, 20), theory.MAX_STEPS));
      const stride = ceil(last / POINTS);
      const data = [[], [], [], []];
      theory.completion.walk(s, (t, alpha, beta, gamma) => {
        if (!Number.isFinite(beta)) return true;
        if (t % stride === 0) {
          data[0].push(t);
          [alpha, beta, gamma].forEach((y, i) => data[i + 1].push(log10(max(y, Number.MIN_VALUE))));
        }
        return t >= last;
      });
      const settles = log10(s.lam) / 2;
      range = [floor(min(data[1][0], settles) - 1), ceil(max(...data[2], settles) + 0.1)];
      const named = { "T1 without logs": "T1_log_free", T1: "T1", "T2′": "T2_prime", T2: "T2" };
      marks = Object.entries(named)
        .map(([text, key]) => [text, found[key]])
        .filter(([, t]) => t !== null && t <= data[0].at(-1));
      plot.setData(data);
    };
  }

  function recovery(element, cells) {
    const ratios = cells.map((cell) => cell.information_ratio);
    const range = [min(ratios[0], 1) / 1.3, max(ratios.at(-1), 1) * 1.3];
    const methods = {
      mst: { stroke: BLUE, fill: BLUE, size: 5 },
      threshold: { stroke: ORANGE, fill: "transparent", size: 8 },
      kmeans: { stroke: GREEN, fill: GREEN, size: 3 },
    };
    let yours = 1;
    const plot = chart(
      element,
      {
        scales: { x: { time: false, distr: 3, range: () => range }, y: { range: [-0.04, 1.04] } },
        series: [
          {},
          ...Object.entries(methods).map(([label, look]) => ({
            label,
            stroke: look.stroke,
            fill: look.fill,
            paths: () => null,
            points: { show: true, width: 1, ...look },
          })),
        ],
        axes: [
          axis("(√p − √q)² n / (k log n)", {
            size: 28,
            filter: (_, ticks) => ticks,
            splits: () => [1e-3, 0.01, 0.1, 1, 10, 100].filter((x) => x > range[0] && x < range[1]),
            values: plain,
          }),
          axis("rate of exact recovery", { size: 36 }),
        ],
      },
      (_, pen) => {
        const at = min(max(yours, range[0]), range[1]);
        pen.rule(at, at === yours ? "you" : at < yours ? "you →" : "← you", 6);
      },
    );
    const rates = Object.keys(methods).map((method) =>
      cells.map((cell) => (cell.method === method ? cell.successes / cell.trials : null)),
    );
    return (s) => {
      yours = theory.sbm.informationRatio(s);
      plot.setData([ratios, ...rates]);
    };
  }

  /** The largest q that meets the named condition, or null if even q = 0 does not. */
  function largestQ(s, name) {
    const met = (q) => theory.sbm.conditions({ ...s, q }).find((one) => one.name === name).met;
    if (s.p === 0 || !met(0)) return null;
    let [low, high] = [0, s.p];
    while (high - low > s.p / 1000) {
      const middle = (low + high) / 2;
      if (met(middle)) low = middle;
      else high = middle;
    }
    return low;
  }

  function plane(element) {
    const bounds = {
      "information-limit": line("information limit", GREEN, [2, 4]),
      vu: line("Vu", ORANGE, [8, 5]),
      size: { ...line("Theorem 1.1", BLUE), fill: `${BLUE}18` },
    };
    let [yours, top] = [{ p: 1, q: 0 }, 1];
    const plot = chart(
      element,
      {
        scales: { x: { time: false }, y: { range: () => [0, top] } },
        series: [{}, { ...line("q = p", GREY), width: 1 }, ...Object.values(bounds)],
        axes: [axis("p", { size: 28, values: plain }), axis("q", { size: 44, values: plain })],
      },
      (_, pen) => pen.dot(yours.p, yours.q, "you"),
    );
    return (s) => {
      [yours, top] = [s, min(1, 10 ** (ceil(2 * log10(1.5 * s.p)) / 2))];
      const ps = Array.from({ length: 101 }, (_, i) => (top * i) / 100);
      const edges = Object.keys(bounds).map((name) => ps.map((p) => largestQ({ ...s, p }, name)));
      plot.setData([ps, ps, ...edges]);
    };
  }

  return { trajectory, recovery, plane };
})();
