"""`complete` fills what the entries determine, and takes no code for a value."""

import numpy as np
import pandas as pd
import pytest

from lowrank_audit import SmallInitCompletion
from lowrank_audit.base.errors import InputError
from lowrank_audit.completion.model import Observations
from lowrank_audit.data import complete
from lowrank_audit.data.estimators.filling.determinacy import determinacy


def blocks(rank, shared, seed=0, size=12):
    """A matrix, and two blocks on its diagonal that have `shared` rows in common."""
    x = np.random.default_rng(seed).standard_normal((2 * size - shared, rank))
    within = np.zeros((len(x), len(x)), bool)
    within[:size, :size] = within[-size:, -size:] = True
    return x @ x.T, within


def run(folder, values, **options):
    pd.DataFrame(values).to_csv(folder / "m.csv")
    result = complete.run(folder / "m.csv", **options)
    return result.table()["value"].to_numpy().reshape(values.shape), " ".join(result.notes)


@pytest.mark.parametrize("options", [{}, {"rank": "auto"}, {"rectangular": True}, None])
@pytest.mark.parametrize(("rank", "shared"), [(2, 1), (3, 2), (3, 1)])
def test_blocks_that_share_too_few_rows(tmp_path, rank, shared, options):
    truth, within = blocks(rank, shared)
    given = np.where(within, truth, np.nan)
    given[0, 1] = given[1, 0] = np.nan
    filled, notes = run(tmp_path, given, **({"rank": rank} if options is None else options))
    np.testing.assert_allclose(filled, np.where(within, truth, np.nan), atol=1e-4)
    assert f"Left {np.sum(~within)} undetermined entries blank, starting with ('0', '12')" in notes


@pytest.mark.parametrize("rectangular", [False, True])
@pytest.mark.parametrize("shared", [0, 1])
def test_noise_does_not_join_the_blocks(tmp_path, shared, rectangular):
    truth, within = blocks(2, shared, size=20)
    noise = np.random.default_rng(1).normal(0, 0.1, truth.shape)
    given = np.where(within, truth + noise + noise.T, np.nan)
    given[0, 1] = given[1, 0] = np.nan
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


@pytest.mark.parametrize("seed", range(5))
def test_what_is_filled_from_a_thin_sample_is_true(seed):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((30, 2))
    rate = np.where(np.arange(30) < 15, 0.9, 0.2)
    given = np.where(np.triu(rng.random((30, 30)) < np.outer(rate, rate)), x @ x.T, np.nan)
    filled = SmallInitCompletion(2, seed).fit_transform(given)
    assert not np.isnan(filled[:15, :15]).any()
    assert np.nanmax(abs(filled - x @ x.T)) < 1e-3


def test_a_new_row_is_filled_only_within_its_block():
    truth, within = blocks(2, 1)
    model = SmallInitCompletion(2, 0).fit(np.where(within, truth, np.nan))
    row = model.transform([np.where(np.arange(23) < 4, truth[0], np.nan)])[0]
    np.testing.assert_allclose(row, np.where(within[0], truth[0], np.nan), atol=1e-5)


def ratings(low, high):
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
    want = run(tmp_path, np.where(gaps, np.nan, values), rectangular=True)[0]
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
