"""`complete` fills rightly what the entries determine, and takes no gap code for a value."""

import numpy as np
import pandas as pd
import pytest

from lowrank_audit import SmallInitCompletion
from lowrank_audit.base.errors import InputError
from lowrank_audit.completion.model import Observations
from lowrank_audit.data import complete
from lowrank_audit.data.estimators.filling import exact_fit, gauss_newton
from lowrank_audit.data.estimators.filling.determinacy import determinacy
from lowrank_audit.data.estimators.fitting import fit

NAN = np.nan


def blocks(rank, shared, seed=0, size=12):
    """A matrix, and two blocks on its diagonal that have `shared` rows in common."""
    x = np.random.default_rng(seed).standard_normal((2 * size - shared, rank))
    within = np.zeros((len(x), len(x)), bool)
    within[:size, :size] = within[-size:, -size:] = True
    return x @ x.T, within


def run(folder, values, **options):
    """Run `complete` on a table with NaN for gaps. Return the filled table and the notes."""
    pd.DataFrame(values).to_csv(folder / "m.csv")
    result = complete.run(folder / "m.csv", **options)
    return result.table()["value"].to_numpy().reshape(values.shape), " ".join(result.notes)


@pytest.mark.parametrize("options", [{}, {"rank": "auto"}, {"rectangular": True}, None])
@pytest.mark.parametrize(("rank", "shared"), [(2, 1), (3, 2), (3, 1)])
def test_entries_between_blocks_that_share_too_few_rows_are_blank(tmp_path, rank, shared, options):
    truth, within = blocks(rank, shared)
    given = np.where(within, truth, NAN)
    given[0, 1] = given[1, 0] = NAN
    if options is None:
        options = {"rank": rank}
    filled, notes = run(tmp_path, given, **options)
    np.testing.assert_allclose(filled, np.where(within, truth, NAN), atol=1e-4)
    assert f"Left {np.sum(~within)} undetermined entries blank, starting with ('0', '12')" in notes


@pytest.mark.parametrize("rectangular", [False, True])
@pytest.mark.parametrize("shared", [0, 1])
def test_noise_does_not_join_the_blocks(tmp_path, shared, rectangular):
    truth, within = blocks(2, shared, size=20)
    noise = np.random.default_rng(1).normal(0, 0.1, truth.shape)
    given = np.where(within, truth + noise + noise.T, NAN)
    given[0, 1] = given[1, 0] = NAN
    filled, notes = run(tmp_path, given, rank="auto", rectangular=rectangular)
    assert "penalty" in notes
    assert (np.isnan(filled) == ~within).all()


@pytest.mark.parametrize("rank", [2, 3, 5])
@pytest.mark.parametrize("spare", [-1, 0])
def test_a_band_is_determined_just_if_it_is_as_wide_as_the_rank(rank, spare):
    rows, cols = np.indices((60, 60)).reshape(2, -1)
    band = (rows <= cols) & (cols - rows <= rank + spare)
    seen = Observations.from_entries(60, rows[band], cols[band], np.ones(band.sum()))
    known = determinacy(seen, rank).known(rows, cols)[abs(rows - cols) > rank + spare]
    assert set(known) == {spare == 0}


def half_thin(rank, seed, n=30):
    """A matrix, and one triangle of a sample in which half of the rows have few entries."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, rank))
    rate = np.where(np.arange(n) < n // 2, 0.9, 0.2)
    return x @ x.T, np.where(np.triu(rng.random((n, n)) < np.outer(rate, rate)), x @ x.T, NAN)


def uniform(x, oversampling, rng):
    """XXᵀ, and a symmetric sample with about this many entries for each entry of X."""
    n, rank = x.shape
    seen = np.triu(rng.random((n, n)) < oversampling * 2 * rank / n)
    return x @ x.T, np.where(seen | seen.T, x @ x.T, NAN)


def band(n, rank, width, share, seed):
    """A matrix, and this share of its entries that are at most `width` from the diagonal."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, rank))
    rows, cols = np.indices((n, n))
    seen = np.triu((cols - rows <= width) & (rng.random((n, n)) < share))
    return x @ x.T, np.where(seen | seen.T, x @ x.T, NAN)


def assert_right_or_blank(filled, truth):
    assert np.nanmax(abs(filled - truth)) < 1e-6 * abs(truth).max()


def quick_then_slow(quick, total):
    """The seeds below `total`, of which all but the first few are marked slow."""
    slow = [pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, total)]
    return [*range(quick), *slow]


@pytest.mark.parametrize("seed", quick_then_slow(16, 100))
def test_what_is_filled_from_a_thin_sample_is_true(seed):
    truth, given = half_thin(2, seed)
    filled = SmallInitCompletion(2, seed).fit_transform(given)
    assert not np.isnan(filled[:15, :15]).any()
    assert_right_or_blank(filled, truth)


FACTORS = {
    "normal": lambda rng, shape: rng.standard_normal(shape),
    "positive": lambda rng, shape: rng.random(shape),
    "often parallel": lambda rng, shape: rng.integers(-2, 3, shape).astype(float),
    "ill-conditioned": lambda rng, shape: rng.standard_normal(shape) * np.logspace(0, -2, shape[1]),
    "uneven rows": lambda rng, shape: (
        rng.standard_normal(shape) * rng.lognormal(size=(shape[0], 1))
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", FACTORS)
@pytest.mark.parametrize(("n", "rank", "oversampling"), [(24, 2, 1.2), (30, 3, 1.3), (40, 4, 1.6)])
def test_a_sample_near_the_threshold_is_filled_rightly_and_mostly(kind, n, rank, oversampling):
    blank_shares = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        truth, given = uniform(FACTORS[kind](rng, (n, rank)), oversampling, rng)
        filled = SmallInitCompletion(rank, seed).fit_transform(given)
        assert_right_or_blank(filled, truth)
        blank_shares.append(np.isnan(filled).mean())
    assert np.mean(blank_shares) < 0.5


@pytest.mark.parametrize("seed", quick_then_slow(1, 10))
def test_the_command_completes_a_band_above_rank_one(tmp_path, seed):
    truth, given = band(40, 2, width=3, share=1, seed=seed)
    filled, notes = run(tmp_path, given, rank=2)
    np.testing.assert_allclose(filled, truth, atol=1e-6)
    assert "Warning" not in notes


@pytest.mark.parametrize("seed", quick_then_slow(2, 20))
def test_a_thin_rectangle_of_the_stated_rank_is_filled_rightly(tmp_path, seed):
    rng = np.random.default_rng(seed)
    truth = rng.standard_normal((20, 2)) @ rng.standard_normal((2, 24))
    given = np.where(rng.random(truth.shape) < 0.26, truth, NAN)
    filled = run(tmp_path, given, rank=2, rectangular=True)[0]
    assert_right_or_blank(filled, truth)
    assert np.isnan(filled).mean() < 0.5


def test_one_spare_entry_shows_that_a_rectangle_is_exact(tmp_path):
    """Two full rows and two full columns hold just as many entries as there are parameters."""
    rng = np.random.default_rng(0)
    truth = rng.standard_normal((7, 2)) @ rng.standard_normal((2, 8))
    given = truth.copy()
    given[2:, 2:] = NAN
    given[2, 2] = truth[2, 2]
    np.testing.assert_allclose(run(tmp_path, given, rank=2, rectangular=True)[0], truth, atol=1e-6)
    given[2, 2] += 0.1
    assert "penalty" in run(tmp_path, given, rank=2, rectangular=True)[1]


def test_a_sample_with_two_separate_completions_is_left_blank():
    """Four vectors in a plane, with known products around a cycle, can lie in more than one way."""
    x = np.random.default_rng(0).standard_normal((4, 2))
    truth = x @ x.T
    # With three of the four diagonal entries there are as many equations as unknowns.
    given = np.where([[1, 1, 0, 1], [1, 1, 1, 0], [0, 1, 1, 1], [1, 0, 1, 0]], truth, NAN)
    np.testing.assert_array_equal(SmallInitCompletion(2, 0).fit_transform(given), given)


def test_a_diagonal_entry_that_a_reflection_changes_is_left_blank():
    """The last row meets one row of each block, and one block can be reflected."""
    truth, within = blocks(2, 1, size=6)
    x = np.linalg.eigh(truth)[1][:, -2:]
    x = np.vstack([x, [0.3, 0.4]])
    seen = np.pad(within, (0, 1))
    seen[[0, 10], -1] = True
    filled = SmallInitCompletion(2, 0).fit_transform(np.where(seen, x @ x.T, NAN))
    assert np.isnan(filled[-1, -1])


@pytest.mark.parametrize("last_row", [[1, 1], [2, -1]], ids=["nonzero entries", "zero entries"])
def test_a_row_that_meets_only_parallel_rows_is_left_blank(last_row):
    x = np.vstack([[1, 2], [2, 4], np.random.default_rng(0).standard_normal((6, 2)), last_row])
    given = x @ x.T
    given[-1, 2:] = given[2:, -1] = NAN
    np.testing.assert_array_equal(SmallInitCompletion(2, 0).fit_transform(given), given)


def test_a_row_is_not_taken_for_zero_because_it_is_orthogonal_to_a_starved_row():
    x = np.vstack([[1, 0], np.random.default_rng(0).standard_normal((6, 2)), [2, 0], [0, 3]])
    seen = np.pad(np.ones((7, 7), bool), (0, 2))
    seen[[1, 0, 7], [7, 8, 8]] = True
    given = np.where(seen | seen.T, x @ x.T, NAN)
    np.testing.assert_array_equal(SmallInitCompletion(2, 0).fit_transform(given), given)


def test_a_second_solution_of_a_matrix_of_whole_numbers_is_noticed():
    """The last row is zero unless the two rows that it meets are parallel, as they are here."""
    x = np.array([[1, -1], [2, -2], [-1, 2], [1, -2], [0, -1], [0, 0], [-2, -2]])
    seen = np.zeros((7, 7), bool)
    seen[1:4, 1:4] = seen[:4, 5] = seen[:2, 4] = seen[:2, 6] = seen[0, 3] = True
    filled = SmallInitCompletion(2, 0).fit_transform(np.where(seen | seen.T, x @ x.T, NAN))
    assert_right_or_blank(filled, x @ x.T)


@pytest.mark.parametrize("seed", quick_then_slow(3, 10))
def test_a_row_that_can_move_does_not_fix_another_row(monkeypatch, seed):
    """Row 6 meets three parallel rows, so it can move. Row 7 is orthogonal to rows 0 and 6.

    That makes row 7 zero wherever row 6 lies, except at its true place, parallel to row 0.
    """
    monkeypatch.setattr(exact_fit, "REFITS", 0)
    x = np.array([[1, 0], [2, 0], [-1, 0], [1, 1], [1, -2], [2, 1], [1, 0], [0, 3]])
    seen = np.pad(np.ones((6, 6), bool), (0, 2))
    seen[:3, 6] = seen[[0, 6], 7] = True
    given = np.where(seen | seen.T, x @ x.T, NAN)
    assert_right_or_blank(SmallInitCompletion(2, seed).fit_transform(given), x @ x.T)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_a_row_with_coplanar_anchors_in_a_larger_sample_fixes_no_other(monkeypatch, seed):
    """In this sample row 24 needs its entry with row 13, whose other anchors lie in a plane."""
    monkeypatch.setattr(exact_fit, "REFITS", 0)
    rng = np.random.default_rng(1004)
    truth, given = uniform(FACTORS["often parallel"](rng, (30, 3)), 1.3, rng)
    filled = SmallInitCompletion(3, seed).fit_transform(given)
    assert_right_or_blank(filled, truth)
    assert np.isnan(filled).mean() < 0.2


def test_entries_rounded_to_single_precision_count_as_exact():
    truth, given = band(40, 2, width=4, share=1, seed=0)
    filled = SmallInitCompletion(2, 0).fit_transform(given.astype(np.float32))
    np.testing.assert_allclose(filled, truth, atol=1e-3)


def test_a_rank_that_is_too_high_still_fills_a_well_sampled_matrix():
    rng = np.random.default_rng(0)
    truth, given = uniform(rng.standard_normal((30, 2)), 5, rng)
    np.testing.assert_allclose(SmallInitCompletion(3, 0).fit_transform(given), truth, atol=1e-6)


def test_the_iterative_solver_for_large_matrices_gives_the_same_answer(monkeypatch):
    given = half_thin(2, seed=0)[1]
    direct = SmallInitCompletion(2, 0).fit_transform(given)
    monkeypatch.setattr(gauss_newton, "MOST_DIRECT_NONZEROS", 0)
    np.testing.assert_allclose(SmallInitCompletion(2, 0).fit_transform(given), direct, atol=1e-6)


def test_rows_that_a_stuck_search_does_not_reach_are_left_blank(monkeypatch):
    add_group = exact_fit._add_group

    def add_only_the_first_rows(entries, x, group, solved, rng):
        return solved.sum() < 25 and add_group(entries, x, group, solved, rng)

    monkeypatch.setattr(exact_fit, "_add_group", add_only_the_first_rows)
    truth, given = band(60, 2, width=3, share=1, seed=0)
    model = SmallInitCompletion(2, 0)
    filled = model.fit_transform(given)
    assert_right_or_blank(filled, truth)
    assert 30 <= len(model.undetermined_rows_) <= 35


@pytest.mark.parametrize("noisy_rows", [slice(None), slice(-1, None)], ids=["all", "one"])
def test_noisy_data_keep_the_descents_fit_and_get_no_more_blanks(noisy_rows):
    rng = np.random.default_rng(0)
    given = np.tril(uniform(rng.standard_normal((40, 2)), 4, rng)[1])
    given[noisy_rows] += rng.normal(0, 0.1, given[noisy_rows].shape)
    given[np.triu_indices(40, 1)] = NAN
    rows, cols = np.nonzero(~np.isnan(given))
    seen = Observations.from_entries(40, rows, cols, given[rows, cols])
    x = fit(seen, 2, np.random.default_rng(0)).factors
    gaps = np.isnan(given) & np.isnan(given.T)
    filled = SmallInitCompletion(2, 0).fit_transform(given)
    np.testing.assert_allclose(filled[gaps], (x @ x.T)[gaps], atol=1e-12)


def test_a_new_row_is_filled_only_within_its_block():
    truth, within = blocks(2, 1)
    model = SmallInitCompletion(2, 0).fit(np.where(within, truth, NAN))
    row = model.transform([np.where(np.arange(23) < 4, truth[0], NAN)])[0]
    np.testing.assert_allclose(row, np.where(within[0], truth[0], NAN), atol=1e-5)


def ratings(low, high):
    """A table of whole numbers on this scale, and a mask of gaps."""
    rng = np.random.default_rng(0)
    return rng.integers(low, high + 1, (12, 9)).astype(float), rng.random((12, 9)) < 0.2


@pytest.mark.parametrize(
    ("low", "high", "code"), [(-3, 6, 99), (0, 900, -999), (1, 5, 9), (1, 5, -1), (0, 1, 99.9)]
)
def test_a_code_is_asked_about_and_then_is_a_gap(tmp_path, low, high, code):
    values, gaps = ratings(low, high)
    with pytest.raises(InputError, match=f"--gap {code} "):
        run(tmp_path, np.where(gaps, code, values), rectangular=True)
    filled = run(tmp_path, np.where(gaps, code, values), rectangular=True, gap=code)[0]
    want = run(tmp_path, np.where(gaps, NAN, values), rectangular=True)[0]
    np.testing.assert_array_equal(filled, want)


def test_a_second_code_is_asked_about_too_unless_there_is_none(tmp_path):
    values = ratings(1, 7)[0]
    values[0, 0], values[1, 1] = 98, 99
    with pytest.raises(InputError, match="--gap 98 "):
        run(tmp_path, values, rectangular=True, gap="99")
    assert run(tmp_path, values, rectangular=True, gap=[98, 99])[0].max() == 7
    assert (run(tmp_path, values, rectangular=True, gap="none")[0] == values).all()
    with pytest.raises(InputError, match="--gap 'x' is not a number"):
        run(tmp_path, values, rectangular=True, gap="x")


@pytest.mark.parametrize(("low", "high"), [(1, 9), (-1, 1), (0, 99), (90, 99), (-9, 9)])
def test_the_end_of_a_scale_is_no_code(tmp_path, low, high):
    values = ratings(low, high)[0]
    values[0, :2] = low, high
    assert (run(tmp_path, values, rectangular=True)[0] == values).all()
