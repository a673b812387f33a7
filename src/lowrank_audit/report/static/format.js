// Writes numbers as `in_report` in base/numerals.py does, and reads them as people type them.
// The explorer and the papers' own panels use it.
"use strict";

// uPlot fails to load where the browser's language is no real one, such as "C" on Linux.
try {
  Intl.getCanonicalLocales(navigator.language);
} catch {
  Object.defineProperty(navigator, "language", { value: "en" });
}

const format = (() => {
  const DIGITS = "-0123456789";
  const RAISED_DIGITS = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹";
  const SMALLEST_DECIMAL = 1e-3;
  const WHOLE_FROM = 99.5;
  const WHOLE_BELOW = 999500; // to three digits, anything larger rounds to 10⁶
  const FLOAT_DECADES = 300; // a float safely holds 10 to this power, either way

  const translate = (text, from, to) => [...text].map((char) => to[from.indexOf(char)]).join("");
  const power = (exponent) => `10${translate(String(exponent), DIGITS, RAISED_DIGITS)}`;

  function splitScientific(value, digits) {
    const [mantissa, exponent] = value.toExponential(digits - 1).split("e");
    return { mantissa: Number(mantissa), exponent: Number(exponent) };
  }

  function scientific(mantissa, exponent) {
    return mantissa === 1 ? power(exponent) : `${mantissa} × ${power(exponent)}`;
  }

  function number(value) {
    if (Number.isNaN(value)) return "–";
    if (value < 0) return `−${number(-value)}`;
    if (value === Infinity) return "∞";
    if (value >= WHOLE_FROM && value < WHOLE_BELOW) return Math.round(value).toLocaleString("en-US");
    if (value === 0 || (value >= SMALLEST_DECIMAL && value < WHOLE_FROM)) return String(Number(value.toPrecision(3)));
    const { mantissa, exponent } = splitScientific(value, 3);
    return scientific(mantissa, exponent);
  }

  /** Writes the number with this log₁₀, even if it is too small or too large for a float. */
  function fromLog(decades) {
    if (!Number.isFinite(decades) || Math.abs(decades) < FLOAT_DECADES) return number(10 ** decades);
    const wholeDecades = Math.floor(decades);
    const { mantissa, exponent } = splitScientific(10 ** (decades - wholeDecades), 3); // 9.999 carries 1
    return scientific(mantissa, wholeDecades + exponent);
  }

  /** Returns the least whole number, from n up, that `number` writes without losing a digit. */
  function roundedUp(n) {
    if (n < WHOLE_BELOW || n === Infinity) return Math.ceil(n);
    const { mantissa, exponent } = splitScientific(n, 3);
    const nearest = Number(`${mantissa}e${exponent}`);
    return nearest >= n ? nearest : Number(`${(mantissa + 0.01).toFixed(2)}e${exponent}`);
  }

  /** Writes the n from which a condition holds, rounded up so that it does hold there. */
  const size = (n) => (n === Infinity ? "not by 10³⁰⁰" : number(roundedUp(n)));

  /** Writes a number for a field or a command line: 5000, 0.05, 3.3e-5, 1e100. */
  function typed(value, digits = 15) {
    const { mantissa, exponent } = splitScientific(value, digits);
    return exponent >= -4 && exponent < 7 ? String(Number(value.toPrecision(digits))) : `${mantissa}e${exponent}`;
  }

  /** Returns the number that a reader typed or pasted, or NaN. A comma only ever separates thousands. */
  function read(text) {
    const ascii = text
      .replace(/[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+/, (raised) => `^${translate(raised, RAISED_DIGITS, DIGITS)}`)
      .replaceAll("−", "-")
      .trim()
      .replace(/^[1-9]\d{0,2}([,\s_]\d{3})+(?!\d)/, (grouped) => grouped.replace(/\D/g, "")) // 5,000
      .replace(/^10(\^|\*\*)/, "1e") // 10^6
      .replace(/\s*[×x*·]\s*10(\^|\*\*)/, "e"); // 2.7 × 10^45
    return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(ascii) ? Number(ascii) : NaN;
  }

  /** Writes "a, b and c", or with the type "disjunction" "a, b or c". */
  const listed = (words, type) => new Intl.ListFormat("en-GB", { type }).format(words);

  return { number, fromLog, roundedUp, size, power, typed, read, listed };
})();
