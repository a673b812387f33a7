"""`complete` and `SmallInitCompletion` on symmetric matrices, with the plain descent."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

from lowrank_audit import SmallInitCompletion
from lowrank_audit.base.errors import InputError
from lowrank_audit.data import complete

NAN = np.nan
FULL = np.outer([1, 2, 3], [1, 2, 3])
SYMMETRIC = "%%MatrixMarket matrix coordinate real symmetric\n"


def filled(path, **options):
    """Run `complete` on a square matrix. Return the filled matrix and the notes."""
    result = complete.run(path, **options)
    values = result.table()["value"].to_numpy()
    return values.reshape(round(len(values) ** 0.5), -1), " ".join(result.notes)


def sample(rng, n, eigenvalues, p, noise=0.0):
    """A random symmetric matrix, and its upper triangle with each entry kept at the rate p."""
    factors = rng.standard_normal((n, len(eigenvalues)))
    truth = factors * eigenvalues @ factors.T
    seen = np.triu(rng.random((n, n)) < p)
    return truth, np.where(seen, truth + noise * rng.standard_normal((n, n)), NAN)


def relative_error(estimate, truth):
    return np.linalg.norm(estimate - truth) / np.linalg.norm(truth)


@pytest.mark.parametrize(
    "content",
    [
        "1,2,?\n2,4,6\n?,6,9\n",
        "1,2,\n2,4,6\n,6,9\n",
        "1 2 NA\n2 4 6\nNA 6 9\n",
        "My matrix\n\n1,0;2;\r\n2;4;6\r\n;6;9\r\n;;\r\n",
        ",0,1,2\n0,1,2,\n1,2,4,6\n2,,6,9\n",
        "0,1,2\n1,2,\n2,4,6\n,6,9\n",
        "gene1,gene2,gene3\n1,2,\n2,4,6\n,6,9\n",
        "a,b,c\n1,2,\n2,4,6\n,6,9\n",
        "name,c,b,a\na,,2,1\nb,6,4,2\nc,9,6,\n",
        '"a" "b" "c"\n"a" 1 2 NA\n"b" 2 4 6\n"c" NA 6 9\n',
        "row,col,value\n0,0,1\n0,1,2\n1,1,4\n2,1,6\n2,2,9\n",
        "Value;Col;Row\n1;a;a\n2;b;a\n4;b;b\n6;c;b\n;c;a\n",
        "1 1 1\n1 2 2\n2 2 4\n2 3 6\n",
        SYMMETRIC + "3 3 4\n1 1 1\n2 1 2\n2 2 4\n3 2 6",
        "%%MatrixMarket matrix array real symmetric\n3 3\n1\n2\nnan\n4\n6\n9\n",
    ],
)
def test_each_layout_gives_the_same_matrix(saved, content):
    assert filled(saved(content))[0] == pytest.approx(FULL)


def test_an_observed_zero_is_not_a_gap(saved):
    want = np.outer([1, 0, 2], [1, 0, 2])
    table = complete.run(saved("1,0,2\n0,?,0\n2,0,?\n")).table()
    assert table["value"].tolist() == pytest.approx(want.ravel())
    assert np.flatnonzero(~table["observed"]).tolist() == [4, 8]
    stored = sparse.coo_array(([1.0, 0, 2, 0], ([0, 0, 0, 1], [0, 1, 2, 2])), shape=(3, 3))
    for form in (stored, stored.tocsr(), stored.tocsc()):
        assert SmallInitCompletion(random_state=0).fit_transform(form) == pytest.approx(want)


@pytest.mark.parametrize("content", ["1,2,?\n2,4,?\n?,?,?\n", "1,2,\n2,4,\n,,\n"])
def test_an_empty_row_is_kept_and_flagged(saved, content):
    values, notes = filled(saved(content))
    np.testing.assert_array_equal(values, [[1, 2, NAN], [2, 4, NAN], [NAN] * 3])
    assert "the row is empty: '2'" in notes


def test_a_numbered_row_that_no_entry_mentions_is_flagged(saved):
    values, notes = filled(saved("row,col,value\n1,1,1\n1,2,2\n1,4,4\n"))
    assert values[3, 3] == pytest.approx(16)
    assert "the row is empty: '3'" in notes


def test_separate_components_of_very_different_size_are_each_filled(saved):
    values, notes = filled(saved("row,col,value\na,a,1e-6\na,b,2e-6\nc,c,1e6\nc,d,3e6\n"))
    assert np.diag(values) == pytest.approx([1e-6, 4e-6, 1e6, 9e6], rel=1e-6)
    assert np.isnan(values[:2, 2:]).all()
    assert "2 separate components" in notes


def test_a_bipartite_sample_fixes_only_what_lies_across(saved):
    values, notes = filled(saved("row,col,value\na,c,3\na,d,4\nb,c,6\n"))
    assert values[1, 3] == pytest.approx(8)
    assert np.isnan([values[:2, :2], values[2:, 2:]]).all()
    assert "bipartite" in notes


def test_a_zero_row_passes_no_sign(saved):
    values = filled(saved("1,0,?\n0,0,0\n?,0,4\n"))[0]
    assert np.argwhere(np.isnan(values)).tolist() == [[0, 2], [2, 0]]


@pytest.mark.parametrize("seed", range(12))
def test_rank_one_fills_just_what_the_data_determine(seed):
    """An entry is locally determined if its gradient is in the span of the observed ones'."""
    rng = np.random.default_rng(seed)
    truth, gaps = sample(rng, 14, [1], 0.15)
    x = rng.random(14) + 1
    jacobian = np.eye(14)[:, None] * x[None, :, None] + np.eye(14)[None] * x[:, None, None]
    seen = jacobian[~np.isnan(gaps)]
    free = np.linalg.norm(jacobian - jacobian @ np.linalg.pinv(seen) @ seen, axis=2) > 1e-8
    result = SmallInitCompletion(random_state=seed).fit_transform(gaps)
    assert np.isnan(result[free]).all()
    known = ~np.isnan(result)
    assert result[known] == pytest.approx(truth[known], rel=1e-4, abs=1e-7)
    # What is locally determined yet left blank must lie between components, where a sign is free.
    graph = nx.from_numpy_array(~np.isnan(gaps))
    assert not any(nx.has_path(graph, i, j) for i, j in np.argwhere(~free & ~known).tolist())


def test_a_row_with_fewer_entries_than_the_rank_is_left_blank():
    truth, gaps = sample(np.random.default_rng(0), 30, [1, 0.5], 0.7)
    gaps[0, 2:], gaps[0, :2] = NAN, [NAN, truth[0, 1]]
    model = SmallInitCompletion(2, 0)
    result = model.fit_transform(gaps)
    assert model.undetermined_rows_.tolist() == [0]
    assert np.isnan(result[0, 2:]).all()
    assert relative_error(result[1:, 1:], truth[1:, 1:]) < 1e-6


@pytest.mark.parametrize("kind", ["symmetric", "general"])
def test_an_entry_given_twice_counts_once(saved, kind):
    head = f"%%MatrixMarket matrix coordinate real {kind}\n2 2 2\n"
    assert filled(saved(head + "2 1 5\n1 2 5\n"))[0][0, 1] == 5
    with pytest.raises(InputError, match=r"is [56] but .* is [56]"):
        complete.run(saved(head + "2 1 5\n1 2 6\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,2\n3,4\n", "not symmetric"),
        ("1,2,3\n4,5,6\n7,8,9\n", "not symmetric"),
        ("1,2,3,4\n2,4,6,8\n", "not square"),
        ("1,2,3,4\n2,4,6\n3,6,9,12\n4,8,12,16\n", "line 2: 3 values"),
        ("1,2\n2,1\n", "not positive semidefinite"),
        ("-1,-2,?\n-2,-4,-6\n?,-6,-9\n", "not positive semidefinite"),
        ("1,.9,-.9\n.9,1,.9\n-.9,.9,1\n", "not positive semidefinite"),
        (",,\na\n", "line 2: found 1 column"),
        ("?,?\n?,?\n", "no observed entry"),
        ("row,col,value\n0,0,1\n0,1,inf\n", "line 3: the value 'inf' is not a number"),
        ("row,col,value\n0,0,1\n0,1\n", "line 3: the value is missing"),
        (SYMMETRIC + "5001 5001 1\n1 1 1\n", "past the limit of 5,000"),
        ("%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n", "truncated"),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n", "no values"),
    ],
)
def test_a_bad_matrix_gets_its_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        complete.run(saved(content))


@pytest.mark.parametrize("scale", [1e-90, 1e-6, 1, 1e9, 1e90])
@pytest.mark.parametrize("eigenvalues", [[1], [1, 0.5, 0.1]])
def test_any_scale_needs_no_tuning(scale, eigenvalues):
    truth, gaps = sample(np.random.default_rng(1), 60, eigenvalues, 0.4)
    model = SmallInitCompletion(len(eigenvalues), 0)
    assert relative_error(model.fit_transform(scale * gaps) / scale, truth) < 1e-7
    assert model.held_out_error_ < 1e-6


@pytest.mark.parametrize("seed", range(5))
def test_a_narrow_band_is_completed_with_the_right_signs(seed):
    truth, _ = sample(np.random.default_rng(seed), 80, [1], 1)
    gaps = np.where(np.abs(np.subtract.outer(range(80), range(80))) <= 2, truth, NAN)
    assert relative_error(SmallInitCompletion(random_state=seed).fit_transform(gaps), truth) < 1e-5


@pytest.mark.parametrize("seed", [0, *(pytest.param(s, marks=pytest.mark.slow) for s in (1, 2, 3))])
def test_noise_is_not_taken_for_indefiniteness_but_a_negative_component_is(seed):
    rng = np.random.default_rng(seed)
    model = SmallInitCompletion(random_state=seed)
    assert model.fit(sample(rng, 100, [1], 0.5, noise=1.5)[1]).suggested_rank_ == 1
    assert model.fit(sample(rng, 60, [1, 0.7, 0.5], 0.5, noise=0.05)[1]).suggested_rank_ == 3
    indefinite = sample(rng, 60, [1, -0.5], 0.4, noise=0.05)[1]
    np.fill_diagonal(indefinite, NAN)
    with pytest.raises(InputError, match="not positive semidefinite"):
        model.fit(indefinite)
    assert model.set_params(allow_indefinite=True).fit(indefinite).held_out_error_ > 0.2


def test_the_diagnosis_recovers_the_setting_and_the_truth_scores_it(tmp_path):
    rng, n, sigma = np.random.default_rng(0), 200, 0.1
    x = rng.choice([-1.0, 1.0], n)
    seen = np.triu(rng.random((n, n)) < 0.3)
    gaps = np.where(seen, np.outer(x, x) + sigma * rng.standard_normal((n, n)), NAN)
    pd.DataFrame(gaps).to_csv(tmp_path / "gaps.csv")
    np.savetxt(tmp_path / "truth.txt", np.outer(x, x))
    result = complete.run(tmp_path / "gaps.csv", truth=tmp_path / "truth.txt")
    fitted = result.diagnosis.fitted
    assert [fitted[name] for name in "pλσ"] == pytest.approx([0.3, n, sigma], rel=0.05)
    assert 1 < fitted["μ"] < 1.2
    assert result.diagnosis.broken == []
    assert [c.name for c in result.diagnosis.conditions if not c.met] == ["samples"]
    assert result.scores["relative error on held-out entries"] == pytest.approx(sigma, rel=0.1)
    floor = sigma * (2 / (0.3 * n)) ** 0.5
    assert result.scores["relative error against the truth"] == pytest.approx(floor, rel=0.2)


@pytest.mark.parametrize(
    ("rate", "broken"),
    [
        (lambda i, j: np.where(np.minimum(i, j) < 10, 1, 0.1), "sampling that is not uniform"),
        (lambda i, j: np.minimum((i - j) % 100, (j - i) % 100) < 15, "gaps that form a pattern"),
    ],
)
def test_uneven_sampling_is_named(tmp_path, rate, broken):
    gaps = sample(np.random.default_rng(0), 100, [1], rate(*np.indices((100, 100))))[1]
    np.savetxt(tmp_path / "gaps.txt", gaps)
    assert broken in complete.run(tmp_path / "gaps.txt").diagnosis.broken


def test_frames_graphs_and_masked_arrays_are_read():
    gaps = np.where([[0, 0, 1], [0, 0, 0], [1, 0, 0]], NAN, FULL)
    frame = pd.DataFrame(gaps, index=list("abc"), columns=list("abc"))
    graph = nx.from_numpy_array(np.nan_to_num(gaps))
    model = SmallInitCompletion(random_state=0)
    for given in (frame, frame.astype("Float64"), graph, np.ma.masked_invalid(gaps)):
        assert model.fit_transform(given) == pytest.approx(FULL)
    model.set_output(transform="pandas")
    assert model.fit_transform(frame).loc["a", "c"] == pytest.approx(3)
    with pytest.raises(InputError, match="different names"):
        model.fit(frame.set_axis(list("bcd"), axis=1))


@pytest.mark.parametrize("rank", [0, 4, 1.5, True])
def test_a_bad_rank_is_refused(rank):
    with pytest.raises(InputError, match="from 1 to n = 3"):
        SmallInitCompletion(rank).fit(FULL)


@pytest.mark.slow
@parametrize_with_checks([SmallInitCompletion(random_state=0, allow_indefinite=True)])
def test_scikit_learn_conventions(estimator, check):
    """One check subtracts the mean from a kernel, which the default rightly refuses."""
    check(estimator)
