// What `lowrank-audit check` computes: conditions.py and both papers' theory.py, line for line.
// tests/report/test_explorer.py holds the two together.
"use strict";

const theory = (() => {
  const { log, log1p, sqrt, floor, abs, max, hypot } = Math;
  const LARGEST_N = 1e300;
  const MAX_STEPS = 5e6;
  const C0 = 3;

  function condition(statement, name, text, lhs, relation, rhs) {
    const [large, small] = relation[0] === ">" ? [lhs, rhs] : [rhs, lhs];
    const met = relation.endsWith("=") ? large >= small : large > small;
    const margin = small !== 0 ? large / small : large > 0 ? Infinity : 1;
    return { statement, name, condition: text, lhs, relation, rhs, met, margin };
  }

  /** The n from which `met(n)` holds for good, found from above. */
  function smallestN(met, start) {
    let high = LARGEST_N;
    let low;
    if (!met(high)) return Infinity;
    for (;;) {
      low = max(start, floor(high / (high > 1e3 ? 4 : 1.05)));
      if (!met(low)) break;
      if (low === start) return low;
      high = low;
    }
    for (;;) {
      const middle = floor((low + high) / 2);
      if (middle <= low || middle >= high) return high;
      if (met(middle)) high = middle;
      else low = middle;
    }
  }

  function withSmallestN(here, at, start = 2) {
    return here.map((one, i) => ({ ...one, smallest_n: smallestN((n) => at(n)[i].met, start) }));
  }

  /** The first rule that a setting breaks, or "". */
  function firstProblem(setting, rules) {
    const unread = Object.keys(setting).find((key) => !Number.isFinite(setting[key]));
    if (unread) return "Each value must be a number, such as 0.05 or 1e-9.";
    const shared = [
      [setting.n >= 2 && setting.n <= 1e100, "n must be from 2 to 1e100."],
      [setting.p > 0 && setting.p <= 1, "p must be above 0 and at most 1."],
    ];
    return [...shared, ...rules].find(([kept]) => !kept)?.[1] ?? "";
  }

  const completion = {
    problem: (s) =>
      firstProblem(s, [
        [s.mu >= 1 && s.mu <= s.n, "μ must be from 1 to n."],
        [s.sigma >= 0, "σ must be 0 or more."],
        [s.beta0 > 0, "β₀ must be above 0."],
        [s.lam >= 1e-100 && s.lam <= 1e100, "λ must be from 1e-100 to 1e100."],
        [s.eta * s.lam >= 1e-12 && s.eta * s.lam <= 1e12, "ηλ must be from 1e-12 to 1e12."],
      ]),

    /** Calls `visit(t, α, β, γ)` at each step of Section 4's scalar form, until it returns true. */
    walk({ n, beta0, eta, lam }, visit) {
      let [alpha, gamma] = [beta0 / sqrt(n), beta0 * sqrt(1 - 1 / n)];
      for (let t = 0; ; t++) {
        const beta = hypot(alpha, gamma);
        if (visit(t, alpha, beta, gamma)) return;
        const shrink = 1 - eta * beta * beta;
        alpha *= abs(shrink + eta * lam);
        gamma *= abs(shrink);
      }
    },

    growthTime: (s) => (log(s.lam * s.n) / 2 - log(s.beta0)) / log1p(s.eta * s.lam),

    /** The last t with β² at most each level, or why there is no last one. */
    lastBelow(levels, s) {
      const tooSlow = `it takes more than ${MAX_STEPS.toLocaleString("en-US")} steps; raise η`;
      if (s.eta * s.lam >= 1) return { trouble: "with ηλ ≥ 1 the sequence does not settle at √λ" };
      if (s.beta0 / sqrt(s.n) === 0) return { trouble: "α₀ = β₀/√n is zero in floating point" };
      if (this.growthTime(s) > MAX_STEPS) return { trouble: tooSlow };
      const found = {};
      const top = max(levels.T2_prime, levels.T2);
      this.walk(s, (t, alpha, beta) => {
        if (!Number.isFinite(beta)) found.trouble = "the sequence diverges from this start";
        else if (alpha * alpha > top && beta * beta <= s.lam * (1 + 1e-9)) return true;
        else if (t > MAX_STEPS) found.trouble = tooSlow;
        if (beta * beta <= levels.T2_prime) found.T2_prime = t;
        if (beta * beta <= levels.T2) found.T2 = t;
        return "trouble" in found;
      });
      return found;
    },

    phases(s) {
      const growth = log1p(s.eta * s.lam);
      const found = { reasons: {} };
      const early = {
        T1: 2 * log(s.mu) + 10.5 * log(log(s.n)) - log(s.p) / 2,
        T1_log_free: -log(s.p) / 2,
        T1_fixed_start: log(s.n) / 2,
      };
      for (const [name, level] of Object.entries(early)) {
        found[name] = level >= 0 ? floor(level / growth + 1e-9) : null;
        if (found[name] === null) found.reasons[name] = "no t meets its inequality";
      }
      const late = { T2_prime: s.lam / (64 * log(s.n)), T2: s.lam * (1 - 1 / log(s.n)) };
      const last = this.lastBelow(late, s);
      for (const [name, level] of Object.entries(late)) {
        found[name] = last.trouble ? null : (last[name] ?? null);
        if (found[name] === null) {
          found.reasons[name] = last.trouble ?? `β² never is as low as ${format.general(level, 3)}`;
        }
      }
      found.T_star = (this.growthTime(s) * growth) / (s.eta * s.lam);
      found.phase_two_is_empty =
        found.T1 === null || found.T2 === null ? null : found.T1 >= found.T2;
      return found;
    },

    conditions({ n, p, mu, sigma, beta0, eta, lam }) {
      const [logN, root, mu5] = [log(n), sqrt(lam), mu * mu * mu * mu * mu];
      const largestStart = (root * (p / mu5) ** 0.25) / logN ** 6.5;
      return [
        ["step", "ηλ < 0.1", eta * lam, "<", 0.1],
        ["samples", "np ≳ μ⁵ log²²n", n * p, ">=", mu5 * logN ** 22],
        ["noise", "σ ≲ (λμ/n) √log n", sigma, "<=", ((lam * mu) / n) * sqrt(logN)],
        ["start_lower", "β₀ ≳ n⁻¹⁰ √λ", beta0, ">=", n ** -10 * root],
        ["start_upper", "β₀ ≲ √λ (np/(μ⁵ log²⁶n))^¼ n^−¼", beta0, "<=", largestStart],
      ].map((row) => condition("theorem-3.1", ...row));
    },

    check(s) {
      const at = (n) =>
        this.conditions({ ...s, n, beta0: s.beta0 * (s.n / n), sigma: s.sigma * (s.n / n) });
      return { ...this.phases(s), conditions: withSmallestN(this.conditions(s), at) };
    },
  };

  const sbm = {
    problem: (s) =>
      firstProblem(s, [
        [
          Number.isInteger(s.k) && s.k >= 1 && s.k <= Math.min(s.n, 1e9),
          "k must be a whole number from 1 to n, and at most 1e9.",
        ],
        [s.q >= 0 && s.q < s.p, "q must be at least 0 and below p."],
      ]),

    informationRatio: ({ n, k, p, q }) => ((sqrt(p) - sqrt(q)) ** 2 * n) / (k * log(n)),

    conditions({ n, k, p, q }) {
      const [logN, sigma2] = [log(n), max(p * (1 - p), q * (1 - q))];
      const overGap = (x) => (x / (p - q)) * (x / (p - q));
      const size = (where, name, text, bound) => [where, name, `n ≥ ${text}`, n, ">=", bound];
      const noiseBound = (100 + C0) ** 2 * overGap(k * sqrt(p) * logN ** 6);
      const noiseText = "(100 + C₀)² k² p log¹²n / (p − q)²";
      return [
        ["theorem-1.1", "variance", "σ² ≥ C log n / n", sigma2, ">=", logN / n],
        size(
          "theorem-1.1",
          "size",
          "C k ((√(kp) log⁶n + √log n) / (p − q))²",
          k * overGap(sqrt(k * p) * logN ** 6 + sqrt(logN)),
        ),
        size(
          "vu-2018",
          "vu",
          "C k ((σ√k + √log n) / (p − q))²",
          k * overGap(sqrt(sigma2 * k) + sqrt(logN)),
        ),
        [
          "abbe-sandon-2015",
          "information-limit",
          "(√p − √q)² n / (k log n) > 1",
          this.informationRatio({ n, k, p, q }),
          ">",
          1,
        ],
        ["proposition-2.3", "noise-norm", "σ² ≥ C₀ log n / n", sigma2, ">=", (C0 * logN) / n],
        size(
          "lemma-3.1",
          "deviation",
          "10⁴ C₀² k² σ² / (p − q)²",
          1e4 * C0 ** 2 * overGap(k * sqrt(sigma2)),
        ),
        size(
          "lemma-3.2",
          "polynomial",
          "10⁴ C₀² k² p log n / (p − q)²",
          1e4 * C0 ** 2 * overGap(k * sqrt(p * logN)),
        ),
        size("lemma-3.3", "entrywise", noiseText, noiseBound),
        size("lemma-3.4", "noise", noiseText, noiseBound),
      ].map((row) => condition(...row));
    },

    check(s) {
      const at = (n) => this.conditions({ ...s, n });
      return { conditions: withSmallestN(this.conditions(s), at, max(s.k, 2)) };
    },
  };

  return { completion, sbm, C0, MAX_STEPS };
})();
