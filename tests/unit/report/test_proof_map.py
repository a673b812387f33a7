"""Where the boxes of a proof map go, and what they say."""

from itertools import combinations

import pandas as pd

from lowrank_audit.report.proof_map import lay_out


def statements_with(uses):
    """Return statements whose titles and words are too long for their boxes."""
    return [
        {"id": name, "title": name * 9, "uses": used, "says": "A word. " * 99}
        for name, used in uses.items()
    ]


def assert_laid_out(statements):
    drawn = lay_out(statements)
    boxes = {box["id"]: box for box in drawn.boxes}
    for pair in combinations(boxes.values(), 2):
        left, right = sorted(pair, key=lambda box: box["x"])
        high, low = sorted(pair, key=lambda box: box["y"])
        assert high["y"] + high["height"] < low["y"] or left["x"] + left["width"] < right["x"]
    assert all(boxes[used]["y"] < box["y"] for box in boxes.values() for used in box["uses"])
    return drawn


def test_a_box_stands_below_what_it_uses_and_an_implied_arrow_is_left_out():
    uses = {"tool": [], "lemma": ["tool"], "other": [], "main": ["tool", "lemma", "other"]}
    drawn = assert_laid_out(statements_with(uses))
    assert len(drawn.arrows) == 3


def test_the_boxes_of_our_papers_never_overlap(smoke_run):
    statements = pd.read_parquet(smoke_run / "results/proofs/statements.parquet")
    for _, rows in statements.groupby("paper"):
        assert_laid_out(rows.assign(uses=rows.uses.str.split()).to_dict("records"))


def test_a_box_writes_formulas_on_a_line():
    says = r"$\frac{a+b}{2} \le \sqrt{x_i}^{n+1}$ or $\nosuch$"
    (box,) = lay_out([{"id": "a", "title": "A", "uses": [], "says": says}]).boxes
    assert " ".join(box["lines"]) == "(a+b)/2≤(√(x_i))^(n+1) or […]"


def test_many_long_statements_still_fit_the_page():
    uses = {f"lemma-{i}": [f"tool-{i}"] if i < 9 else [] for i in range(30)}
    uses["main"] = list(uses)
    uses |= {f"tool-{i}": [] for i in range(20)}
    drawn = assert_laid_out(statements_with(uses))
    assert drawn.width < 1400
    assert all(len(box["lines"]) == 4 and box["lines"][-1][-1] == "…" for box in drawn.boxes)
