"""Steps of textbook proofs from other fields: nearly all are decided, and none wrongly."""

from pathlib import Path

import pytest

from lowrank_audit.proofs.decide import decide
from lowrank_audit.proofs.solver import Undecided

SETS = sorted((Path(__file__).parent / "textbook").glob("*.txt"))
FIELDS = 5  # the answer, the step, its givens, the name that grows, and the constants


def fields_of(line):
    """The last fields of a line may be left out."""
    fields = [field.strip() for field in line.split("|")]
    return fields + [""] * (FIELDS - len(fields))


@pytest.mark.parametrize("path", SETS, ids=lambda path: path.stem)
def test_nine_in_ten_are_decided_and_none_wrongly(path):
    lines = [line for line in path.read_text().splitlines() if line and not line.startswith("#")]
    refused = []
    for line in lines:
        expected, step, given, large, constants = fields_of(line)
        givens = given.split(";") if given else []
        try:
            answer = decide(step, givens, large=large or "n", constants=constants.split())
        except Undecided:
            refused.append(step)
        else:
            assert answer.holds == (expected == "yes"), line
    assert len(lines) == 60
    assert len(refused) <= 6, refused
