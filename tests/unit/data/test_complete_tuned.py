"""`complete` on rectangular and noisy matrices, and its options."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from lowrank_audit.base.errors import InputError
from lowrank_audit.data import complete
from lowrank_audit.data.matrices import penalised, tuning
from lowrank_audit.data.matrices.penalised import LowRank, Penalty, Sample


@pytest.fixture(autouse=True)
def _fewer_folds(monkeypatch):
    monkeypatch.setattr(tuning, "ENOUGH_HELD_OUT", 150)


def listing(path, matrix, seen=True, header="row,col,value"):
    """Write the `seen` entries of the matrix as a table with one entry on each line."""
    rows, cols = np.nonzero(np.broadcast_to(seen, matrix.shape))
    table = pd.DataFrame(
        dict(zip(header.split(","), (rows, cols, matrix[rows, cols]), strict=True))
    )
    table.to_csv(path, index=False)
    return path


def grid(result):
    """The filled matrix as an array."""
    table = result.table().astype({"row": int, "col": int})
    return table.pivot(index="row", columns="col", values="value").to_numpy()


def relative_error(estimate, truth):
    return np.linalg.norm(estimate - truth) / np.linalg.norm(truth)


def planted(shape, rank, p, seed=0):
    """A random matrix of this rank, a mask of observed entries, and the generator."""
    rng = np.random.default_rng(seed)
    truth = rng.standard_normal((shape[0], rank)) @ rng.standard_normal((rank, shape[1]))
    return truth, rng.random(shape) < p, rng


def symmetric(n, eigenvalues, p, seed=0):
    """The same for a symmetric matrix, of which one triangle is observed."""
    rng = np.random.default_rng(seed)
    factors = rng.standard_normal((n, len(eigenvalues)))
    return factors * eigenvalues @ factors.T, np.triu(rng.random((n, n)) < p), rng


@pytest.mark.parametrize("rank", [None, 1, "auto"])
def test_a_tiny_rectangle_is_exact(saved, rank):
    result = complete.run(saved("1,2,3,?\n2,4,6,8\n?,6,9,12\n"), rectangular=True, rank=rank)
    assert grid(result) == pytest.approx(np.outer([1, 2, 3], [1, 2, 3, 4]))
    assert "Theorem 3.1 does not cover this case" in result.diagnosis.verdict
    assert "rectangular" in result.diagnosis.verdict


@pytest.mark.parametrize(
    ("rank", "scale"), [(2, 1e-40), pytest.param(4, 1e9, marks=pytest.mark.slow)]
)
def test_an_exact_rectangle_comes_back_exact_with_its_rank(tmp_path, rank, scale):
    truth, seen, _ = planted((40, 30), rank, 0.6)
    seen[0, 1:], seen[0, 0] = False, True
    result = complete.run(listing(tmp_path / "m.csv", scale * truth, seen), rectangular=True)
    assert result.diagnosis.fitted["rank"] == rank
    assert relative_error(grid(result)[1:] / scale, truth[1:]) < 1e-6
    assert np.isnan(grid(result)[0, 1:]).all()
    assert "too few entries for this rank: 'row 0'" in " ".join(result.notes)


@pytest.mark.parametrize(
    "eigenvalues", [[1], [1, 0.5, 0.1], pytest.param([1, -0.5], marks=pytest.mark.slow)]
)
def test_auto_recovers_an_exact_symmetric_matrix(tmp_path, eigenvalues):
    truth, seen, _ = symmetric(40, eigenvalues, 0.5)
    result = complete.run(listing(tmp_path / "m.csv", truth, seen), rank="auto")
    assert relative_error(grid(result), truth) < 1e-5
    assert f"Fitted rank {len(eigenvalues)}" in " ".join(result.notes)
    assert ("does not cover" in result.diagnosis.verdict) == (len(eigenvalues) > 1)


@pytest.mark.parametrize("rank", [None, 3])
def test_noise_gives_the_true_rank_and_an_error_near_the_floor(tmp_path, rank):
    truth, seen, rng = planted((200, 300), 3, 0.35)
    noisy = truth + 0.5 * rng.standard_normal(truth.shape)
    path, true = listing(tmp_path / "m.csv", noisy, seen), listing(tmp_path / "t.csv", truth)
    result = complete.run(path, rectangular=True, rank=rank, truth=true)
    assert result.diagnosis.fitted["rank"] == 3
    assert result.scores["RMSE against the truth"] < 1.15 * 0.5 * (3 * 500 / seen.sum()) ** 0.5
    assert result.scores["held-out RMSE of the fit"] == pytest.approx(0.52, rel=0.05)
    assert result.scores["held-out RMSE of the mean"] == pytest.approx(noisy.std(), rel=0.05)
    assert not any("Warning" in note for note in result.notes)


def test_ratings_stay_on_their_scale_and_new_names_get_the_means(tmp_path, saved):
    taste, seen, rng = planted((120, 80), 2, 0.3)
    liked = np.linspace(-1.5, 1.5, 80)
    stars = (3 + liked + 0.5 * taste + 0.5 * rng.standard_normal(taste.shape)).round().clip(1, 5)
    path = listing(tmp_path / "r.csv", stars, seen, "userId,movieId,rating")
    with pytest.raises(InputError, match="--rectangular"):
        complete.run(path)
    (user, movie), (other, unseen) = np.argwhere(seen)[0], np.argwhere(~seen)[0]
    wanted = f"userId,movieId\nnew,79\nnew,0\n{other},{unseen}\n{user},{movie}\nnew,film\nnew,79\n"
    result = complete.run(path, rectangular=True, predict=saved(wanted))
    table = result.table()
    assert table["col"].tolist() == ["79", "0", str(unseen), str(movie), "film", "79"]
    assert table["observed"].tolist() == [False, False, False, True, False, False]
    want = [stars[:, 79].mean(), stars[:, 0].mean(), stars[user, movie], stars.mean()]
    assert table["value"][[0, 1, 3, 4]].tolist() == pytest.approx(want, abs=0.4)
    assert "4 pairs to predict, filled from the means" in " ".join(result.notes)
    whole = complete.run(path, rectangular=True)
    assert grid(whole)[other, unseen] == table["value"][2]
    assert (grid(whole).min(), grid(whole).max()) == (1, 5)
    errors = whole.diagnosis.errors
    assert errors["the fit"] < errors["row and column means"] < errors["the mean"]


def test_predict_on_a_symmetric_matrix_reads_either_triangle(saved):
    path = saved("row,col,value\na,a,1\na,b,2\nb,c,6\n")
    table = complete.run(path, predict=saved("row,col\nc,a\nb,a\nz,a\n", "pairs.csv")).table()
    np.testing.assert_allclose(table["value"], [3, 2, np.nan])
    assert table["observed"].tolist() == [False, True, False]
    with pytest.raises(InputError, match="no row in common"):
        complete.run(path, predict=saved("row,col\nx,y\n", "pairs.csv"))


@pytest.mark.parametrize("options", [{"rectangular": True}, {"rank": "auto"}, {"rank": 2}])
def test_a_fit_to_noise_says_first_that_the_mean_does_as_well(tmp_path, options):
    _, seen, rng = symmetric(40, [1], 0.4)
    path = listing(tmp_path / "m.csv", 5 + rng.standard_normal((40, 40)), np.triu(seen, 1))
    result = complete.run(path, **options)
    assert result.notes[0].startswith("Warning: the fit ")
    assert "filling every gap with the mean" in result.notes[0]


@pytest.mark.parametrize("rank", [1, "auto"])
def test_an_ignored_diagonal_is_filled_like_any_gap(tmp_path, rank):
    skills = np.outer([0.8, 0.6, 0.5, 0.9, 0.3], [0.8, 0.6, 0.5, 0.9, 0.3])
    path = listing(tmp_path / "m.csv", np.where(np.eye(5), 1, skills))
    result = complete.run(path, rank=rank, ignore_diagonal=True)
    assert grid(result) == pytest.approx(skills)
    assert result.table()["observed"].sum() == 20


def test_real_correlations_beat_the_mean_by_far(tmp_path):
    truth = np.corrcoef(load_wine().data.T)
    seen = np.triu(np.random.default_rng(0).random((13, 13)) < 0.6) | np.eye(13, dtype=bool)
    seen[0, 0] = False
    filled = grid(complete.run(listing(tmp_path / "m.csv", truth, seen), rank="auto"))
    gaps = ~(seen | seen.T | np.eye(13, dtype=bool))
    assert relative_error(filled[gaps], truth[gaps]) < 0.7 * relative_error(
        truth[gaps].mean(), truth[gaps]
    )
    assert filled[0, 0] == 1


@pytest.mark.slow
def test_a_plain_fit_that_overfits_gives_way_to_a_penalised_one(tmp_path):
    truth, seen, rng = symmetric(50, [1, 0.5], 0.4)
    path = listing(tmp_path / "m.csv", truth + 0.4 * rng.standard_normal((50, 50)), seen)
    result = complete.run(path, rank=6)
    assert "a penalised one took its place" in " ".join(result.notes)
    assert relative_error(grid(result), truth) < 0.4


@pytest.mark.slow
def test_a_huge_sparse_matrix_is_never_dense(tmp_path, saved):
    rng, n = np.random.default_rng(0), 8_000
    table = pd.DataFrame({"user": np.arange(3 * n) % n, "item": rng.permutation(3 * n) % n})
    table = table.drop_duplicates().assign(rating=lambda t: rng.integers(1, 6, len(t)))
    table.to_csv(tmp_path / "r.csv", index=False)
    with pytest.raises(InputError, match=r"64,000,000 entries .* --predict"):
        complete.run(tmp_path / "r.csv", rectangular=True)
    tracemalloc.start()
    try:
        result = complete.run(tmp_path / "r.csv", rectangular=True, predict=saved("row,col\n1,2\n"))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert result.table()["value"].tolist() == pytest.approx([3], abs=0.3)
    assert peak < 8 * n * n / 4


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("1,2\n3,4\n", {}, "not symmetric.*--rectangular"),
        ("1,2\n2,4\n", {"rank": "many"}, "auto or a whole number"),
        ("1,2,3,4\n2,4,6,8\n", {"rank": 3, "rectangular": True}, "from 1 to n = 2"),
        ("row,col,value\na,x,1\na,x,2\n", {"rectangular": True}, "two values"),
        ("1,?\n?,4\n", {"ignore_diagonal": True}, "no observed entry"),
    ],
)
def test_mistakes_are_named(saved, content, options, message):
    with pytest.raises(InputError, match=message):
        complete.run(saved(content), **options)


def small_sample():
    truth, seen, rng = symmetric(12, [1, -0.5], 0.7)
    rows, cols = np.nonzero(seen)
    return Sample(12, rows, cols, truth[seen] + rng.standard_normal(len(rows))), seen, rng


def test_the_loss_and_its_slope_match_the_dense_formula():
    sample, seen, rng = small_sample()
    point, ridge, signs = rng.standard_normal(36), rng.random(36), np.array([1.0, -1.0])

    def loss(flat):
        x, b = flat.reshape(12, 3)[:, :2], flat.reshape(12, 3)[:, 2]
        errors = (x * signs @ x.T + b[:, None] + b)[seen] - sample.values
        return (errors @ errors + ridge @ flat**2) / 2

    slope, entries = np.empty(36), (sample.rows, sample.cols, sample.values)
    computed = penalised._loss_and_slope(*entries, signs, ridge, point, slope)
    assert computed == pytest.approx(loss(point))
    differences = [(loss(point + h) - loss(point - h)) / 2e-6 for h in 1e-6 * np.eye(36)]
    assert slope == pytest.approx(differences, abs=1e-5)


def test_on_a_full_matrix_the_penalty_shrinks_each_singular_value():
    truth, seen, rng = planted((9, 9), 9, 1)
    rows, cols = np.nonzero(seen)
    sample, model = Sample(18, rows, cols + 9, truth.ravel()), LowRank.constant(18)
    left, values, right = np.linalg.svd(truth)
    lam = (values[2] + values[3]) / 2
    model = penalised.grow(sample, model, Penalty(lam, np.inf, False), False, 9, rng)
    assert model.rank == 3
    want = left * np.maximum(values - lam, 0) @ right
    assert model.at(rows, cols + 9) == pytest.approx(want.ravel(), abs=1e-4)


def test_shrunken_means_are_ridge_regression():
    sample = small_sample()[0]
    off = sample.only(sample.rows != sample.cols)
    design = np.eye(12)[off.rows] + np.eye(12)[off.cols]
    centred = off.values - off.values.mean()
    want = np.linalg.solve(design.T @ design + 3 * np.eye(12), design.T @ centred)
    assert tuning.shrunken_means(sample, 3).offsets == pytest.approx(want, abs=1e-4)
