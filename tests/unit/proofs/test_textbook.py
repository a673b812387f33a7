"""Steps of textbook proofs from other fields: nearly all are decided, and none wrongly."""

from pathlib import Path

import pytest

from lowrank_audit.proofs.decide import decide
from lowrank_audit.proofs.solver.orders import Undecided

SETS = sorted((Path(__file__).parent / "textbook").glob("*.txt"))


@pytest.mark.parametrize("path", SETS, ids=lambda path: path.stem)
def test_nine_in_ten_are_decided_and_none_wrongly(path):
    lines = [line for line in path.read_text().splitlines() if line and line[0] != "#"]
    refused = []
    for line in lines:
        right, step, given, large, constants, *_ = map(str.strip, f"{line}||".split("|"))
        givens = given.split(";") if given else []
        try:
            answer = decide(step, givens, large=large or "n", constants=constants.split())
        except Undecided:
            refused.append(step)
        else:
            assert answer.holds == (right == "yes"), line
    assert len(lines) == 60 and len(refused) <= 6, refused
