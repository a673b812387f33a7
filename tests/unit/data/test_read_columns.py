"""The one rule for columns: a table is read rightly, or refused with the flag that reads it."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from lowrank_audit.base.errors import InputError
from lowrank_audit.data.readers.entries import read_entries
from lowrank_audit.data.readers.graphs import read_graph
from lowrank_audit.data.readers.truth import read_truth
from lowrank_audit.data.readers.votes import read_votes

JOINED = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]  # two triangles and a bridge
PEOPLE = ["ann", "bob", "cat", "dan", "eve", "fay"]
NUMBERS = {"small": "123456", "large": [str(100 + i) for i in range(6)]}


def lines(template, names):
    """Return a line for each edge of JOINED.

    The template may use its ends {a} and {b}, its number from 0 or from 1 ({i} and {n}), a weight
    {w}, and a time {t} that several edges share.
    """
    return "".join(
        template.format(a=names[a], b=names[b], i=i, n=i + 1, w=150 + i, t=20 * (1 + i // 3)) + "\n"
        for i, (a, b) in enumerate(JOINED)
    )


def edges(path, **options):
    graph = read_graph(path, **options)
    upper = sparse.triu(graph.adjacency).tocoo()
    assert len(graph.names) == 6
    return sorted(zip(graph.names[upper.row], graph.names[upper.col], upper.data, strict=True))


def joined(names, weighted=False):
    return [(names[a], names[b], 150 + i if weighted else 1) for i, (a, b) in enumerate(JOINED)]


def entries(path, **options):
    read = read_entries(path, **options)
    return list(zip(read.names[read.rows], read.col_names[read.cols], read.values, strict=True))


def votes(path, **options):
    read = read_votes(path, **options)
    named = read.items[read.item], read.workers[read.worker], read.classes[read.label]
    return list(zip(*named, strict=True))


def as_advised(read, path, first_row, **options):
    """What is read with the --columns of the refusal, which must show the first row."""
    with pytest.raises(InputError) as refusal:
        read(path, **options)
    assert re.search(".*".join(f"= '{cell}'" for cell in first_row), str(refusal.value))
    advice = re.search(r"--columns (\S+) reads it", str(refusal.value))[1]
    return read(path, columns=advice.split(","), **options)


@pytest.mark.parametrize("names", [*NUMBERS.values(), PEOPLE])
@pytest.mark.parametrize(
    ("header", "row", "weighted"),
    [
        ("", "{a}\t{b};", False),
        ("", "{a},{b};", False),
        ("", "{a} {b},", False),
        ('"V1" "V2"\n', '"{n}" {a} {b}', False),
        ('"from" "to"\n', '"{n}" {a} {b}', False),
        ('"who" "whom"\n', '"{n}" {a} {b}', False),
        ('"V1" "V2" "V3"\n', '"{n}" {a} {b} {w}', True),
        ('"","V1","V2"\n', '"{n}",{a},{b}', False),
        ("V1,V2\n", "{a},{b}", False),
        (",0,1\n", "{i},{a},{b}", False),
        ("Unnamed: 0,source,target\n", "{i},{a},{b}", False),
        ("protein1 protein2 combined_score\n", "{a} {b} {w}", True),
        ("source,target,year\n", "{a},{b},{w}", False),
        ("", "{a} {b} {w} 1200000{w}", True),
        ("", "{a},{b},{w},2024-01-0{n}", True),
        ("", "{a},{b},{w},friend", True),
        ("", "{a} {b} 1200000000{w}", False),
        ("source,target,pvalue\n", "{a},{b},0.{w}", False),
        ("", "{a} {b} {w} {t}", True),
        ("", "{a} {b} {w} 0.0{n} friend", True),
        ("", "{a} {b} 1 {t}", False),
        ("", "{a} {b} 1200000{w} {t}", False),
        ("% sym positive\n", "{a} {b} {w} {t}", True),
    ],
)
def test_an_edge_list_of_a_known_shape_needs_no_option(saved, header, row, weighted, names):
    assert edges(saved(header + lines(row, names))) == joined(names, weighted)


@pytest.mark.parametrize("names", [NUMBERS["large"], PEOPLE])
def test_the_header_that_pandas_gives_unnamed_columns_is_no_edge(saved, names):
    assert edges(saved("0,1\n" + lines("{a},{b}", names))) == joined(names)
    assert edges(saved("0,1,2\n" + lines("{a},{b},{w}", names))) == joined(names, True)


def test_a_first_edge_that_could_be_that_header_is_data_and_says_so(saved):
    path = saved(lines("{a},{b}", "012345"))
    assert edges(path) == joined("012345")
    assert "Read line 1 as data" in " ".join(read_graph(path).notes)


@pytest.mark.parametrize("weighted", [True, False])
@pytest.mark.parametrize("names", [*NUMBERS.values(), PEOPLE])
@pytest.mark.parametrize("row", ["{a}\tpp\t{b}", "{t}\t{a}\t{b}", "{i},{a},{b}"])
def test_ends_that_are_not_the_first_two_columns_are_read_as_advised(saved, row, names, weighted):
    content = lines(row, names)
    first = re.split("[\t,]", content.split("\n")[0])
    assert as_advised(edges, saved(content), first, weighted=weighted) == joined(names)


@pytest.mark.parametrize(
    ("header", "row", "first"),
    [
        ("", "{a},{b},1000,{w}", ["ann", "bob", "1000", "150"]),
        ("", "{i},{a},{b},{w}", ["0", "ann", "bob", "150"]),
    ],
)
def test_a_column_that_may_be_the_weight_is_suggested(saved, header, row, first):
    assert as_advised(edges, saved(header + lines(row, PEOPLE)), first) == joined(PEOPLE, True)


def test_numbers_under_an_unknown_name_are_left_out_with_the_flag_that_uses_them(saved):
    path = saved("source,target,overlap\n" + lines("{a},{b},{w}", PEOPLE))
    assert edges(path) == joined(PEOPLE)
    notes = " ".join(read_graph(path).notes)
    assert "'overlap'. Used no weights. --columns 1,2,3 reads it as source,target,weight" in notes
    assert edges(path, columns=["1", "2", "3"]) == joined(PEOPLE, True)


@pytest.mark.parametrize("last_column", ["", " pp"])
def test_a_stars_weights_are_not_taken_for_its_leaves(saved, last_column):
    weights = [4, 5, 1, 1, 4]
    path = saved("".join(f"0 {leaf} {w}{last_column}\n" for leaf, w in enumerate(weights, 1)))
    assert edges(path) == [("0", str(leaf), w) for leaf, w in enumerate(weights, 1)]


def test_columns_that_r_left_unnamed_are_the_ends_only_if_they_share_names(saved):
    content = "V1,V2,V3\n" + lines("{a},{b},friend", PEOPLE)
    assert edges(saved(content), weighted=False) == joined(PEOPLE)
    timed = "V1,V2,V3\n" + "".join(f"{100 + i // 3},1000,{1001 + i}\n" for i in range(5))
    with pytest.raises(InputError, match="'V1' = '100', 'V2' = '1000', 'V3' = '1001'"):
        read_graph(saved(timed))


@pytest.mark.parametrize(
    ("row", "reads"),
    [
        ("{item},{worker},{label},{seconds}", True),
        ("{item},{worker},{label},dog,checked", True),
        ("{seconds},{item},{worker},{label}", False),
        ("pets,{item},{worker},{label}", False),
        ("{item},{worker},{seconds},{label}", False),
    ],
)
def test_unnamed_votes_with_more_columns_are_read_if_the_first_three_suit(saved, row, reads):
    expected = [(f"q{i // 3}", PEOPLE[i % 3], ["cat", "dog"][i % 2]) for i in range(12)]
    path = saved(
        "".join(
            row.format(item=item, worker=worker, label=label, seconds=30 + i) + "\n"
            for i, (item, worker, label) in enumerate(expected)
        )
    )
    if reads:
        assert votes(path) == expected
    else:
        with pytest.raises(InputError, match="cannot tell which of the 4 columns"):
            votes(path)


@pytest.mark.parametrize("header", ["", "who,side,remark\n"])
def test_a_truths_column_after_the_label_is_ignored(saved, header):
    rows = [f"{name},{side},born{name}\n" for name, side in zip(PEOPLE, "xxxyyy", strict=True)]
    assert list(read_truth(saved(header + "".join(rows)), [pd.Index(PEOPLE)])[0]) == list("xxxyyy")


def test_a_table_of_measurements_is_no_edge_list(saved):
    with pytest.raises(InputError, match="cannot tell which of the 4 columns"):
        read_graph(saved(lines("5.{n},3.{n},1.{w},0.{t}", PEOPLE)))


def test_a_column_named_weight_is_not_taken_for_times(saved):
    content = "source,target,weight\n" + lines("{a},{b},1000000{w}", PEOPLE)
    assert [weight for *_, weight in edges(saved(content))] == [10**9 + 150 + i for i in range(7)]


def test_small_weights_that_equal_small_ids_are_still_weights(saved):
    content = "".join(f"{i} {10 + j} {1 + i * j % 4}\n" for i in range(1, 5) for j in range(4))
    assert read_graph(saved(content)).adjacency[0, 5] == 2


def test_a_gap_marker_among_numbers_is_no_node(saved):
    with pytest.raises(InputError, match=r"line 2: .* is missing \('NA'"):
        read_graph(saved("1,2\n2,NA\n3,1\n"))


def test_two_columns_are_no_entries(saved):
    with pytest.raises(InputError, match="line 1: the value is missing"):
        read_entries(saved("1,0\n0,0\n3,1\n0,3\n"))


def test_entries_with_a_count_before_the_value_are_read_as_advised(saved):
    expected = [(str(i), str(j), i * j / 25) for i in range(1, 5) for j in range(1, i + 1)]
    path = saved("".join(f"{i}\t{j}\t1000\t{value}\n" for i, j, value in expected))
    assert as_advised(entries, path, ["1", "1", "1000", "0.04"]) == expected


@pytest.mark.parametrize("labels", [("cat", "dog"), ("1", "2")])
@pytest.mark.parametrize("raters", [["ann", "bob"], ["ann", "bob", "cy"], ["r1", "r2", "r3", "r4"]])
def test_a_column_for_each_rater_is_read_once_listed(saved, labels, raters):
    table = np.array(labels)[np.arange(4 * len(raters)).reshape(4, -1) % 5 // 3]
    frame = pd.DataFrame(table, [f"q{i}" for i in range(4)], raters)
    expected = [(item, rater, label) for (item, rater), label in frame.stack().items()]
    path = saved(frame.to_csv(index_label="item"))
    assert as_advised(votes, path, ["q0", *table[0]]) == expected
    assert votes(path, columns=["item", *raters]) == expected
    if len(raters) > 2 and labels[0] == "cat":
        assert as_advised(votes, saved(frame.to_csv(index_label=False)), ["q0"]) == expected


def test_an_annotations_id_is_not_its_label(saved):
    content = "annotation_id,annotator,{},created_at,id,image\n7,ann,cat,2024-01-01,1,a.png\n"
    assert votes(saved(content.format("choice"))) == [("a.png", "ann", "cat")]
    assert as_advised(votes, saved(content.format("pet")), ["7", "ann"]) == [
        ("a.png", "ann", "cat")
    ]


def test_a_quoted_cell_may_hold_what_looks_like_a_comment(saved):
    path = saved('item,worker,label\n"one\n# two",ann,cat\n"one\n# two",bob,dog\n')
    assert votes(path) == [("one\n# two", "ann", "cat"), ("one\n# two", "bob", "dog")]


@pytest.mark.parametrize(
    "save",
    [
        lambda frame: frame.to_csv(),
        lambda frame: frame.set_axis(range(frame.shape[1]), axis=1).to_csv(),
        lambda frame: frame.set_axis(range(frame.shape[1]), axis=1).to_csv(index=False),
        lambda frame: frame.to_csv(sep=" ", index_label=False, quoting=2),  # R's write.table
        lambda frame: frame.rename(index=lambda i: 3 * i + 1).to_csv(sep="\t", index_label=False),
    ],
)
def test_row_names_mean_the_same_in_every_reader(saved, save):
    def written(rows, header):
        return saved(save(pd.DataFrame(rows, columns=header.split())))

    triples = joined(PEOPLE, True)
    assert edges(written(triples, "source target weight")) == triples
    assert entries(written(triples, "row col value")) == triples
    expected = [(item, worker, "no") for item in "pqrstu" for worker in PEOPLE]
    assert votes(written(expected, "item worker label")) == expected
    truth = written(list(zip(PEOPLE, "xxxyyy", strict=True)), "node label")
    assert list(read_truth(truth, [pd.Index(PEOPLE)])[0]) == list("xxxyyy")


@pytest.mark.parametrize("gap", ["", "NA", "N/A", "nan", "NULL", "None", "?", "-", "."])
def test_gap_markers_mean_the_same_in_every_reader(saved, gap):
    assert votes(saved(f"q2,a,dog\nq2,b,{gap}\nq2,c,{gap}\n")) == [("q2", "a", "dog")]
    assert np.isnan(entries(saved(f"row,col,value\na,a,1\na,b,{gap}\n"))[1][2])
    truth = read_truth(saved(f"a,red\nb,{gap}\nc,RED.\nd,blue\n"), [pd.Index(list("abcd"))])[0]
    assert list(truth.fillna("gap")) == ["RED.", "gap", "RED.", "blue"]


@pytest.mark.parametrize("labels", [("+", "-"), ("Mild", "None"), ("mild", "none")])
def test_two_markers_can_be_answers(saved, labels):
    read = read_votes(saved("q,a,{}\nq,b,{}\n".format(*labels)))
    assert tuple(read.classes) == labels
    assert "for a label, not a gap" in " ".join(read.notes)


def test_a_truth_is_refused_without_a_flag_that_it_does_not_have(saved):
    with pytest.raises(InputError, match=r"1 = 'a', 2 = 'x', 3 = 'y'. A header that calls"):
        read_truth(saved("a,x,y\nb,x,z\n"), [pd.Index(["a", "b"])])


def test_the_notes_show_the_first_record(saved):
    path = saved("b,a,2\nb,c,3\nb,b,4\na,a,1\n")
    assert "The first edge is from 'b' to 'a' with the weight 2." in read_graph(path).notes
    assert "The first entry is 2, at row 'b', column 'a'." in read_entries(path).notes
    assert "The first vote's item, worker and label are 'b', 'a', '2'." in read_votes(path).notes
    notes = read_truth(saved("a,x\nb,y\n"), [pd.Index(["a", "b"])])[1]
    assert "The first true label is 'x', for 'a'." in notes
