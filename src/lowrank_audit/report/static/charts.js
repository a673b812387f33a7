// Line charts for the panel that a paper's own explorer.js adds to its explorer.
// uPlot draws them in the page's colours, light or dark.
"use strict";

const charts = (() => {
  const FONT = "12px system-ui, sans-serif";
  const HEIGHT = 290;
  const DASHES = { solid: [], dashed: [8, 5], dotted: [2, 4] };
  /** Returns a function, so that each redraw reads the colour of the current scheme from report.css. */
  const colour = (name) => () => getComputedStyle(document.body).getPropertyValue(`--${name}`);

  /** Returns uPlot's options for an axis. */
  const axis = (label, overrides = {}) => ({
    label,
    font: FONT,
    labelFont: FONT,
    labelSize: 20,
    stroke: colour("quiet"),
    grid: { stroke: colour("wash"), width: 1 },
    ticks: { show: false },
    values: (_, ticks) => ticks.map(format.number),
    ...overrides,
  });

  /** Returns uPlot's options for a series. `tone` is blue, orange, green or quiet, and `style` is
   *  solid, dashed or dotted. */
  const line = (label, tone, style = "solid") => ({
    label,
    tone,
    legendStyle: style,
    stroke: colour(tone),
    dash: DASHES[style],
    width: 2,
    points: { show: false },
  });

  /** Adds a chart to `parent`, from uPlot's options. `annotate(pen)` draws over the lines. */
  function chart(parent, description, options, annotate) {
    const element = explorer.element("div", "chart");
    element.setAttribute("role", "img");
    element.setAttribute("aria-label", description);
    parent.append(element);
    const markers = {
      dash: (self, i) => self.series[i].legendStyle,
      stroke: (self, i) => `var(--${self.series[i].tone})`,
    };
    const plot = new uPlot(
      {
        width: element.clientWidth,
        height: HEIGHT,
        cursor: { show: false },
        legend: { live: false, markers },
        pxAlign: 0,
        padding: [12, 18, 0, 0],
        hooks: { draw: [(self) => withPen(self, annotate)] },
        ...options,
      },
      options.series.map(() => []),
      element,
    );
    function fitWidth() {
      if (element.clientWidth > 0) plot.setSize({ width: element.clientWidth, height: HEIGHT });
    }
    new ResizeObserver(fitWidth).observe(element);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot.redraw());
    return plot;
  }

  /** Calls `annotate` with a pen, which draws labelled marks in the chart's own coordinates. */
  function withPen(plot, annotate) {
    const { ctx, bbox } = plot;
    const unit = uPlot.pxRatio; // the canvas's pixels in one CSS pixel
    const ink = colour("ink")();
    const background = colour("paper")();
    // A label goes to the right of x unless it would leave the chart. Its outline hides lines behind it.
    const write = (text, x, y) => {
      const flipped = x + ctx.measureText(text).width + 8 * unit > bbox.left + bbox.width;
      ctx.textAlign = flipped ? "right" : "left";
      const textX = x + (flipped ? -6 : 6) * unit;
      Object.assign(ctx, { strokeStyle: background, lineWidth: 3 * unit });
      ctx.strokeText(text, textX, y);
      ctx.fillText(text, textX, y);
    };
    const pen = {
      /** Draws a vertical line. Its label is `row` lines of text above the bottom. */
      rule(value, text, row) {
        const x = plot.valToPos(value, "x", true);
        Object.assign(ctx, { strokeStyle: ink, lineWidth: unit });
        ctx.beginPath();
        ctx.moveTo(x, bbox.top);
        ctx.lineTo(x, bbox.top + bbox.height);
        ctx.stroke();
        write(text, x, bbox.top + bbox.height - (10 + 16 * row) * unit);
      },
      dot(xValue, yValue, text) {
        const x = plot.valToPos(xValue, "x", true);
        const y = plot.valToPos(yValue, "y", true);
        ctx.beginPath();
        ctx.arc(x, y, 4 * unit, 0, 2 * Math.PI);
        ctx.fill();
        write(text, x, y - 9 * unit);
      },
    };
    ctx.save();
    ctx.setLineDash([]);
    ctx.font = `${12 * unit}px system-ui, sans-serif`;
    Object.assign(ctx, { fillStyle: ink, textBaseline: "middle", lineJoin: "round" });
    annotate(pen);
    ctx.restore();
  }

  return { chart, axis, line };
})();
