"""The paper's claims, errata, glossary and figures."""

import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from running import SMOKE
from scipy.special import ndtr

from lowrank_audit.completion import glossary
from lowrank_audit.completion.claims import start
from lowrank_audit.completion.errata import ERRATA
from lowrank_audit.completion.figures.paper import fig3a, fig3c
from lowrank_audit.config.settings import Config
from lowrank_audit.in_process import compute_tables
from lowrank_audit.paper import catalogue
from lowrank_audit.pipeline.plan import table_ids
from lowrank_audit.stages import plot

(FOLDER,) = catalogue.find(["completion"])
CLAIMS = FOLDER.listed("claims", "CLAIMS")


def test_every_numbered_statement_has_a_row():
    statements = [statement.id for statement in FOLDER.listed("proofs", "STATEMENTS")]
    numbered = [name for name in statements if name.startswith(("theorem", "lemma", "corollary"))]
    assert len(numbered) > 25

    def has_row(name):
        return any(
            f"{claim.id}.".startswith(f"completion.{name}.") or claim.restated_as == name
            for claim in CLAIMS
        )

    assert [name for name in numbered if not has_row(name)] == []


@pytest.mark.parametrize(("extra_factor", "held"), [("1", True), ("sqrt(mu)", False)])
def test_a_term_that_the_sample_size_bounds_does_not_count_against_lemma_a2(extra_factor, held):
    (claim,) = (claim for claim in CLAIMS if claim.id == "completion.lemma-a.2")
    levels = {"n": [600, 2400, 9600], "np": [40, 80, 160], "mu": [1, 4, 16], "trial": range(10)}
    table = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    table = table.assign(p=table.np / table.n, lam=1.0)
    norm = table.eval(f"sqrt((1 - p) * mu / np) * (mu * log(n) / np) ** 0.2 * {extra_factor}")
    table["one_row_norm"] = norm * np.random.default_rng(0).lognormal(0, 0.02, len(table))
    assert claim.check(table, Config.load().audit, 0.01).held is held


def test_every_row_has_a_formula():
    assert [claim.id for claim in CLAIMS if not claim.latex] == []


@pytest.mark.parametrize("erratum", ERRATA, ids=lambda erratum: erratum.id)
def test_an_erratums_script_stands_alone_and_its_links_exist(erratum, capsys, monkeypatch):
    for name in [name for name in sys.modules if name.startswith(("lowrank_audit", "scipy"))]:
        monkeypatch.setitem(sys.modules, name, None)  # Importing it now fails.
    script = runpy.run_path(erratum.script.__file__, run_name="__main__")
    stands, text = script["counterexample"]()
    monkeypatch.undo()
    assert stands
    assert capsys.readouterr().out == f"{text}\n"
    known = {item.id for item in [*CLAIMS, *FOLDER.listed("proofs", "STEPS")]}
    assert erratum.shown_by
    assert {*erratum.claims, *erratum.shown_by, *erratum.repaired_by} <= known


def test_the_exact_chance_that_lemma_b2_fails_matches_sampling():
    n = 6
    angles = np.linspace(0, np.pi, 2001)[1:-1]
    z = np.random.default_rng(0).standard_normal((4000, n))  # √n x₀/β₀, for u = 1/√n
    a, b = np.cos(angles), np.sin(angles)
    # The largest entry of |az + b| is at the least or at the greatest entry of z.
    at_least = np.abs(np.outer(z.min(axis=1), a) + b)
    at_greatest = np.abs(np.outer(z.max(axis=1), a) + b)
    largest = np.maximum(at_least, at_greatest)
    failed = (largest < np.abs(a) + b).any(axis=1)
    assert failed.mean() == pytest.approx(start.chance_of_no_large_pair(n), abs=0.025)


def test_the_chance_of_little_signal_counts_both_tails():
    assert start.chance_of_little_signal(np.e**4) == pytest.approx(ndtr(0.5) - ndtr(-0.5))


def test_the_glossary_explains_every_column_and_no_other():
    small = {name: {"n": 60} for name in ("theorem", "tracking", "edges", "fixed_start")}
    for name in ("phase_one", "phase_two", "convergence"):
        small[name] = {"n": 60, "np_over_log2": 1}
    small["sampling"] = {"n": 60, "np": 20}
    small["fig4"] = {"eigenvalues": [1] * 7, "trials": 1}  # Seven is the highest rank allowed.
    tables = compute_tables(Config.load(SMOKE, {"completion": small}), table_ids(FOLDER))
    frames = list(tables.items())
    for figure in FOLDER.figures:
        with plot.drawn(figure, [tables[i] for i in figure.table_ids], "") as (_, numbers):
            frames.append((figure.id, numbers))
    used = set()
    for frame_id, frame in frames:
        for column in frame:
            qualified = f"{frame_id.removeprefix('completion/')}.{column}"
            used.add(qualified if qualified in glossary.COLUMNS else column)
    # Every search adds these two columns, so no paper explains them itself.
    assert used - {"witness", "rechecked"} == set(glossary.COLUMNS)


def drawn(figure, **section):
    tables = compute_tables(Config.load({"completion": section}), figure.table_ids)
    with plot.drawn(figure, list(tables.values()), "") as (page, numbers):
        return page.axes[0], numbers


def test_figure_3c_marks_diverged_trials_and_keeps_its_scale():
    ax, cells = drawn(
        fig3c, fig3c={"n": 50, "p": 0.5, "beta0": [6, 0.01], "extra_steps": 1, "trials": 3}
    )
    assert cells.diverged.tolist() == [3, 0]
    assert ax.get_ylim()[1] < 2
    assert [text.get_text() for text in ax.texts] == ["3"]


def test_figure_3a_counts_diverged_trials_and_keeps_its_scale():
    ax, steps = drawn(fig3a, trajectory={"n": 50, "p": 0.5, "n_beta0": 400, "trials": 3})
    assert steps.diverged.iloc[[0, -1]].tolist() == [0, 3]
    assert ax.get_ylim()[1] < 1e4
    assert "3 of 3 trials diverged" in ax.get_title("left")
