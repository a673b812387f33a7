"""Reading matrices with gaps: lists of entries, grids and Matrix Market."""

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

from lowrank_audit.base.errors import InputError
from lowrank_audit.data.readers.entries import read_entries, read_pairs

SQUARE = np.outer([1.0, 2, 3, 4], [1, 2, 3, 4])
SQUARE[0, 3] = SQUARE[3, 0] = np.nan


def matrix(path, **options):
    read = read_entries(path, **options)
    values = np.full((len(read.names), len(read.col_names)), np.nan)
    values[read.rows, read.cols] = read.values
    return pd.DataFrame(values, read.names, read.col_names)


@pytest.fixture
def ratings():
    """Users 1 to 12 and films 1 to 30, so that the ids overlap."""
    rng = np.random.default_rng(0)
    user, film = np.nonzero((rng.random((12, 30)) < 0.4) | (np.arange(30) % 12 == np.c_[:12]))
    table = {"userId": user + 1, "movieId": film + 1, "rating": rng.integers(2, 11, len(user)) / 2}
    return pd.DataFrame(table).assign(timestamp=881250949 + user)


@pytest.mark.parametrize("corner", ["", False, "id"])  # False is R's write.table
@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize(
    ("row_names", "col_names"),
    [
        ("1 2 3 4", "V1 V2 V3 V4"),
        ("101 7 103 104", "X101 X7 X103 X104"),
        ("a-1 b c d", "a.1 b c d"),
    ],
)
def test_columns_that_r_renamed_are_matched_to_their_rows(
    saved, row_names, col_names, separator, corner
):
    frame = pd.DataFrame(SQUARE, row_names.split(), col_names.split())
    if col_names[0] != "V":
        frame = frame.iloc[:, ::-1]
    read = matrix(saved(frame.to_csv(sep=separator, index_label=corner, na_rep="NA", quoting=2)))
    np.testing.assert_array_equal(read, SQUARE)
    assert list(read.index) == row_names.split()


def test_matrix_market_may_have_fortrans_exponents(saved):
    head = "%%MatrixMarket matrix coordinate real general\n2 2 2\n"
    assert list(read_entries(saved(head + "1 1 1.0D+00\n2 2 +2.5d-1\n")).values) == [1, 0.25]
    with pytest.raises(InputError, match=r"'1 1 1\.0Q\+00'"):
        read_entries(saved(head + "1 1 1.0Q+00\n2 2 1\n"))


def pivoted(table):
    return table.pivot(index="userId", columns="movieId", values="rating")


def market(table):
    rows = table.iloc[:, :3].to_csv(sep=" ", header=False, index=False)
    return f"%%MatrixMarket matrix coordinate real general\n12 30 {len(table)}\n{rows}"


LISTS = {
    "ratings.csv": lambda t: t.to_csv(index=False),
    "with an index": lambda t: t.iloc[:, ::-1].to_csv(),
    "u.data": lambda t: t.to_csv(sep="\t", header=False, index=False),
    "ratings.dat": lambda t: t.to_csv(header=False, index=False).replace(",", "::"),
    "three columns": lambda t: t.iloc[:, :3].to_csv(header=False, index=False),
    "row,col,value": lambda t: t.iloc[:, :3].to_csv(header=["row", "col", "value"], index=False),
}
GRIDS = {
    "pivot": lambda t: pivoted(t).to_csv(),
    "empty corner": lambda t: pivoted(t).to_csv(index_label=""),
    "R": lambda t: pivoted(t).add_prefix("V").to_csv(sep=" ", index_label=False, na_rep="NA"),
    "bare": lambda t: pivoted(t).to_csv(header=False, index=False),
    "Matrix Market": market,
}


@pytest.mark.parametrize("form", LISTS | GRIDS)
def test_ratings_need_the_flag_and_then_read_the_same_in_each_form(saved, ratings, form):
    path = saved((LISTS | GRIDS)[form](ratings))
    np.testing.assert_array_equal(matrix(path, rectangular=True), pivoted(ratings))
    with pytest.raises(InputError, match="--rectangular"):
        read_entries(path)


def test_ratings_with_prefixed_ids_are_still_ratings(saved, ratings):
    content = "".join(f"u{u},m{m},{r}\n" for u, m, r, _ in ratings.itertuples(index=False))
    with pytest.raises(InputError, match=r"looks like ratings \('u1', 'm1'.*--rectangular"):
        read_entries(saved(content))


@pytest.mark.parametrize("keep", [np.triu, np.tril, np.asarray])
def test_a_symmetric_matrix_of_small_whole_numbers_is_not_ratings(saved, keep):
    u = np.arange(12) % 3 + 1
    matrix_entries = sparse.coo_array(keep(np.outer(u, u)))
    content = "".join(
        f"{i},{j},{v}\n"
        for i, j, v in zip(*matrix_entries.coords, matrix_entries.data, strict=True)
    )
    np.testing.assert_array_equal(matrix(saved(content)).fillna(0), matrix_entries.toarray())


@pytest.mark.parametrize("shape", [(2, 3), (6, 3), (6, 4), (4, 4), (5, 2)])
def test_a_small_rectangle_is_not_taken_for_a_list(tmp_path, shape):
    values = np.outer(np.arange(shape[0]) + 1.0, np.arange(shape[1]) + 1)
    values[-1, -1] = np.nan
    np.savetxt(tmp_path / "a.csv", values, "%g", ",")
    scipy.io.mmwrite(tmp_path / "a.mtx", values)
    for name in ("a.csv", "a.mtx"):
        np.testing.assert_array_equal(matrix(tmp_path / name, rectangular=True), values)


def test_an_empty_corner_that_could_be_a_gap_is_asked_about(saved):
    with pytest.raises(InputError, match="names or values"):
        read_entries(saved(",2,3,4\n2,4,6,8\n3,6,9,12\n"), rectangular=True)


@pytest.mark.parametrize("form", [*LISTS, "pairs", "bare pairs"])
def test_pairs_keep_their_order(saved, ratings, form):
    table = ratings.sample(frac=1, random_state=0)
    header = ["row", "col"] if form == "pairs" else False
    save = LISTS.get(form, lambda t: t.iloc[:, :2].to_csv(header=header, index=False))
    pairs = read_pairs(saved(save(table)))
    assert list(pairs.names[pairs.rows].astype(int)) == list(table["userId"])
    assert list(pairs.col_names[pairs.cols].astype(int)) == list(table["movieId"])


def test_a_missing_rating_does_not_turn_the_list_into_a_grid(saved, ratings):
    ratings.loc[0, "rating"] = np.nan
    read = matrix(saved(LISTS["u.data"](ratings)), rectangular=True)
    np.testing.assert_array_equal(read, pivoted(ratings))


def test_ids_in_a_grid_are_never_values(saved):
    read = matrix(saved("userId,a,b\n1.0,4,\n2.0,3,5\n"), rectangular=True)
    assert (list(read.index), list(read.columns)) == (["1", "2"], ["a", "b"])
    with pytest.raises(InputError, match="'userId' names the rows, it must come first"):
        read_entries(saved("a,userId,b\n4,1,\n3,2,5\n"), rectangular=True)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("#DIV/0!,2,3,4\n2,4,6,8\n3,6,9,\n", "a.csv", "line 1: '#DIV/0!'"),
        ("id,a,b\n1,4,\n2,3,5\nTotal,7,5\n", "a.csv", "line 4: .* totals"),
        ("% no banner\n3 4 2\n1 1 5\n2 4 1\n", "a.mtx", "starts with '%%MatrixMarket'"),
    ],
)
def test_a_line_that_is_no_data_is_not_read_as_data(saved, content, name, message):
    with pytest.raises(InputError, match=message):
        read_entries(saved(content, name), rectangular=True)
