// Numbers and names, written as wording.py writes them.
"use strict";

const format = (() => {
  const raised = (power) =>
    String(power).replace(/./g, (char) => "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"["-0123456789".indexOf(char)]);

  /** A number that is not negative. */
  function number(value) {
    if (value === Infinity) return "∞";
    if (value >= 99.5 && value < 999500) return Math.round(value).toLocaleString("en-US");
    if (value === 0 || (value >= 1e-3 && value < 99.5)) return String(+value.toPrecision(3));
    const [mantissa, power] = value.toExponential(2).split("e");
    return `${+mantissa === 1 ? "" : `${+mantissa} × `}10${raised(+power)}`;
  }

  /** Python's %g, for fields and command lines. */
  function general(value, digits = 15) {
    const [mantissa, power] = value.toExponential(digits - 1).split("e");
    if (+power >= -4 && +power < Math.min(digits, 6)) return String(+value.toPrecision(digits));
    return `${+mantissa}e${power[0]}${power.slice(1).padStart(2, "0")}`;
  }

  function name(statement) {
    const words = statement.split("-").map((word) => word[0].toUpperCase() + word.slice(1));
    return `${words.slice(0, -1).join(" and ")} ${words.at(-1)}`;
  }

  return { number, general, name, power: (exponent) => `10${raised(exponent)}` };
})();
