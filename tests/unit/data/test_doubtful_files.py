"""Files as people save them: each is read rightly, or refused with advice that reads it rightly."""

import re
import shlex
import zipfile

import numpy as np
import pandas as pd
import pytest

from lowrank_audit.base.errors import InputError
from lowrank_audit.data import cluster, complete, crowd
from lowrank_audit.data.readers.entries import read_entries
from lowrank_audit.data.readers.graphs import read_graph
from lowrank_audit.data.readers.votes import read_votes

PAIRS = ["ann,bob", "ann,cat", "bob,cat", "cat,dan", "dan,fay", "eve,fay", "dan,eve"]
NAN = np.nan


def lines(text):
    """Return the text with a line break for each ` / `."""
    return text.replace(" / ", "\n") + "\n"


def edges(path, **options):
    graph = read_graph(path, **options)
    upper = np.triu(graph.adjacency.toarray())
    return {",".join(sorted(graph.names[at])): upper[*at] for at in np.argwhere(upper)}


def advice(read, path):
    """Return each value of --columns that the refusal offers."""
    with pytest.raises(InputError) as refusal:
        read(path)
    offers = re.findall(r"--columns ('[^']*'|\S+)", str(refusal.value))
    return [shlex.split(offer)[0].split(",") for offer in offers]


def vote_set(path, columns=()):
    votes = read_votes(path, columns)
    named = votes.items[votes.item], votes.workers[votes.worker], votes.classes[votes.label]
    return set(zip(*named, strict=True))


@pytest.mark.parametrize(
    ("header", "row", "last"),
    [
        ("", "{},{},", "checked"),
        ("", "{},{},,,", ""),
        ("", "{},{},,", "see above"),
        ("from,to,weight,,\n", "{},{},,", "?!"),
    ],
)
def test_empty_cells_and_a_remark_at_the_ends_of_rows_are_dropped(saved, header, row, last):
    content = header + "\n".join(row.format(pair, w) for w, pair in enumerate(PAIRS, 1))
    expected = {pair: w for w, pair in enumerate(PAIRS, 1)}
    assert edges(saved(content + last)) == expected
    assert edges(saved((content + last).replace(",", "\t"))) == expected


def test_a_name_with_a_comma_is_no_remark(saved):
    with pytest.raises(InputError, match="line 8: 3 cells"):
        read_graph(saved(",\n".join([*PAIRS, "ann,Lee,Jr", ""])))


@pytest.mark.parametrize(
    "content",
    [
        "1,1,2 / 2,2,2 / 1,1,1 / 2,1,2 / 1,2,1 / 2,2,1",
        "0,1,1,,, / 1,1,0,,, / ,,,0,0,1",
        "cat,cat,dog,cat / dog,dog,dog,dog / cat,,cat,cat / ,dog,cat,dog",
        "7,8,7 / 3,3,4 / 9,9,9 / 4,4,3 / 8,7,8",
        ",0,1 / 1,1, / 0,,0 / 1,1,1",
        "0,1,2 / 1,1,1 / 2,2,2 / 1,1,2 / 2,2,1 / 1,2,1 / 2,2,0 / 1,0,1",
        "yes,no / no,no / yes,yes",
        "a,a,b / ,, / b,b,a / a,b,a",
    ],
)
@pytest.mark.parametrize("named", [False, True])
def test_raters_with_no_column_of_items_are_read_as_advised(saved, content, named):
    rows = [line.split(",") for line in content.split(" / ")]
    raters = ["ann", "bob", "cy", "di", "ed", "flo"][: len(rows[0])] if named else "123456"
    header = ",".join(raters) + "\n" if named else ""
    path = saved(header + lines(content))
    expected = set()
    for item, row in enumerate(rows, 1):
        expected |= {(str(item), raters[j], label) for j, label in enumerate(row) if label}
    assert vote_set(path, *advice(read_votes, path)) == expected


def test_rows_as_items_with_no_raters_is_refused_with_advice_that_reads_the_file(saved):
    path = saved(lines("ann,bob / x,y / y,y"))
    with pytest.raises(InputError, match=r"then the raters' columns, as in --columns row,1,2$"):
        read_votes(path, ["row"])
    expected = {("1", "ann", "x"), ("1", "bob", "y"), ("2", "ann", "y"), ("2", "bob", "y")}
    assert vote_set(path, ["row", "1", "2"]) == expected


def test_unnamed_raters_after_a_column_of_items_are_read_as_advised(saved):
    path = saved(lines("p,x,x,y / q,y,y, / r,,x,x"))
    expected = {tuple(vote) for vote in ["p2x", "p3x", "p4y", "q2y", "q3y", "r3x", "r4x"]}
    assert vote_set(path, *advice(read_votes, path)) == expected


def test_a_small_list_of_numbered_votes_is_no_table_of_raters(saved):
    expected = {(str(i), str(w), str((i + w) % 3)) for i in range(3) for w in range(3)}
    assert vote_set(saved("\n".join(map(",".join, sorted(expected, reverse=True))))) == expected


@pytest.mark.parametrize(
    ("header", "workers", "items"),
    [
        ("", ["w0", "w1", "w2"], [f"site{i}" for i in range(20)]),
        ("", [f"rater{i}" for i in range(6)], list("pqrs")),
        ("", ["101", "102", "103", "104"], [str(i) for i in range(500, 512)]),
        ("who\twhat\tverdict\n", ["ann", "bob", "cy"], list("pqrstuv")),
    ],
)
def test_workers_before_items_are_asked_about(saved, header, workers, items):
    expected = {(item, w, "XG"[i % 2]) for w in workers for i, item in enumerate(items)}
    path = saved(header + "".join(f"{w}\t{item}\t{label}\n" for item, w, label in sorted(expected)))
    swapped, as_written = advice(read_votes, path)
    assert (swapped, vote_set(path, swapped)) == (["2", "1", "3"], expected)
    assert vote_set(path, as_written) == {(w, item, label) for item, w, label in expected}


@pytest.mark.parametrize("header", ["person,friend", "Who asked,Who answered", "von,nach"])
def test_an_unknown_header_over_words_is_asked_about(saved, header):
    path = saved("\n".join([header, *PAIRS]))
    as_header, as_data = advice(read_graph, path)
    assert set(edges(path, columns=as_header)) == set(PAIRS)
    assert len(edges(path, columns=as_data)) == 8


@pytest.mark.parametrize(
    ("content", "diagonal"),
    [
        ("Variable,M,SD,1,2,3 / 1. A,34.2,9.1,1,, / 2. B,51.0,12.3,.48,1, / 3. C,3,1,-.2,.3,1", 1),
        ("Table 1 / ,Mean,1.,2. / A,34.2,, / B,51,.48**, / C,3,−.20*,.30 / Note. *p < .05", NAN),
        ("Scale,(1),(2),(3) / A,—,.48,-.2 / B,,—,.3 / C,,,— / M,34,51,3 / SD,9,12,1", NAN),
    ],
)
def test_a_journals_correlation_table_is_read_without_its_extras(saved, content, diagonal):
    read = read_entries(saved(lines(content)))
    table = np.full((3, 3), NAN)
    table[read.rows, read.cols] = table[read.cols, read.rows] = read.values
    expected = [[diagonal, 0.48, -0.2], [0.48, diagonal, 0.3], [-0.2, 0.3, diagonal]]
    np.testing.assert_array_equal(table, expected)
    assert [name[-1] for name in read.names] == list("ABC")


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (",a,b,c / a,1,2,3 / b,2,4,6 / c,3,6,9 / Total,6,12,18", "Total"),
        (",a,b,All / a,1,2,3 / b,2,4,6 / All,3,6,9", "All"),
        (",a,b / a,1,2 / b,2,4 / Sum,3,6", "Sum"),
        (",M,SD,a,b,c / a,5,1,1,, / b,6,1,.5,1, / c,7,2,.4,.3,1", "M', 'SD"),
        (",M,SD,V1,V2 / Age,5,1,1, / Pay,6,1,.5,1", "SD"),
    ],
)
def test_extra_rows_or_columns_of_a_square_table_are_named(saved, content, named):
    with pytest.raises(InputError, match=f"'{named}'") as refusal:
        read_entries(saved(lines(content)))
    assert "--rectangular" not in str(refusal.value)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be", "mac_roman"])
@pytest.mark.parametrize(
    ("task", "content", "truth"),
    [
        (cluster, "from,to / Zoë,bob / bob,cat / cat,Zoë", "Zoë,é / bob,é / cat,é"),
        (complete, "row,col,value / Zoë,Zoë,1 / Zoë,b,2", "row,col,value / Zoë,Zoë,1 / b,b,4"),
        (crowd, "item,worker,label / Zoë,a,é / Zoë,b,é", "item,label / Zoë,é"),
    ],
)
def test_an_encoding_is_asked_for_and_then_read(saved, task, content, truth, encoding):
    clean = task.run(saved(lines(content)), truth=saved(lines(truth), "truth"))
    path, true = saved(lines(content).encode(encoding)), saved(lines(truth).encode(encoding), "t")
    result = task.run(path, truth=true, encoding=encoding)
    pd.testing.assert_frame_equal(result.table(), clean.table())
    assert result.scores == clean.scores
    with pytest.raises(InputError, match="--encoding"):
        task.run(path)


@pytest.mark.parametrize("name", ["klingon", "zip"])
def test_an_unknown_encoding_is_named(saved, name):
    with pytest.raises(InputError, match=f"'{name}' is no encoding"):
        cluster.run(saved("a,b\n"), encoding=name)


@pytest.mark.parametrize("name", ["g.gml", "g.txt"])
def test_gml_is_latin_1(saved, name):
    gml = 'graph [ node [ id 0 label "Zoë" ] node [ id 1 label "Ren&#233;" ]'
    gml += " edge [ source 0 target 1 ] ]"
    assert edges(saved(gml.encode("latin-1"), name)) == {"René,Zoë": 1}
    with pytest.raises(InputError, match="--encoding utf-8"):
        read_graph(saved(gml, name))
    assert list(cluster.run(saved(gml, name), encoding="utf-8").table()["node"]) == ["Zoë", "René"]


@pytest.mark.parametrize(("name", "way"), [("g.zip", "unpack it"), ("g.XLSX", "as CSV")])
def test_an_archive_or_a_workbook_is_refused_with_advice(tmp_path, name, way):
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        archive.writestr("g.csv", "\n".join(PAIRS))
    for task in (cluster, complete, crowd):
        with pytest.raises(InputError, match=way):
            task.run(tmp_path / name)


@pytest.mark.parametrize("key", ["id", "for"])
@pytest.mark.parametrize("space", ["http://www.gephi.org/gexf", "http://gexf.net/1.3"])
def test_gexf_defaults_and_nested_edges_are_read(saved, key, space):
    path = saved(f"""<gexf xmlns="{space}"><graph>
<attributes class="node"><attribute id="0" title="side"><default>left</default></attribute>
</attributes><attributes class="edge"><attribute id="0" title="weight"><default>2</default>
</attribute></attributes><nodes>
<node id="1" label="a"><attvalues><attvalue {key}="0" value="right"/></attvalues></node>
<node id="group"><nodes><node id="2" label="b"/><node id="3" label="c"/></nodes>
<edges><edge source="2" target="3"/></edges></node>
</nodes><edges><edge source="1" target="2" weight="5"/></edges></graph></gexf>""")
    assert edges(path) == {"a,b": 5, "b,c": 2}
    assert list(read_graph(path).attributes["side"]) == ["right", "left", "left"]


@pytest.mark.parametrize(
    "body", ["*Edges / 1: 1 2 / 2: 2 3", '*Arcs :1 "likes" / 1 2 / *Arcs / 12:2 3 1 c Red']
)
def test_pajek_relations_are_merged(saved, body):
    assert edges(saved(lines(f"*Vertices 3 / {body}"))) == {"1,2": 1, "2,3": 1}
