"""Which claims of a ledger share an error rate, and the order of its rows."""

from dataclasses import replace

import pandas as pd
import pytest

from lowrank_audit.audit.ledger import policy
from lowrank_audit.base.errors import InputError
from lowrank_audit.config.settings import Config
from lowrank_audit.paper import Claim, Probability

RULES = Config.load().audit


def tables(table_id):
    return pd.DataFrame({"n": 10, "error": [0.5] * 80 + [2.0] * 20})


def claim(name):
    check = Probability("error", 1.0, allowed=0.3)
    return Claim(id=f"mine.{name}", statement="", source="stated", table="errors", check=check)


FIRST = claim("first")
SECOND = claim("second")
ADDED = claim("added")


def test_a_readers_claims_leave_the_papers_rows_alone():
    def power_by_id(ledger_size):
        """The column `power` shows the error rate at which a row was judged."""
        rows, _ = policy.judge_part([FIRST, ADDED], {FIRST.id: FIRST}, ledger_size, tables, RULES)
        return rows.set_index("id").power

    alone = power_by_id(1)
    among_many = power_by_id(1000)
    assert alone[FIRST.id] == alone[ADDED.id] == among_many[FIRST.id]
    assert among_many[ADDED.id] != among_many[FIRST.id]


def test_a_ledger_judged_in_two_stages_equals_one_judged_at_once():
    declared = {FIRST.id: FIRST, SECOND.id: SECOND}
    papers_rows, _ = policy.judge_papers_claims([FIRST, SECOND], declared, tables, RULES)
    corrected = replace(FIRST, check=Probability("error", 1.0, allowed=0.01))
    claims = [SECOND, ADDED, corrected]

    ledger, evidence = policy.complete_ledger(claims, declared, [papers_rows], tables, RULES)

    assert list(ledger.id) == ["mine.second", "mine.added", "mine.first"]
    assert ledger.verdict.iloc[-1] == "refuted"
    assert set(evidence) == {"mine.added", "mine.first"}  # the unchanged claim is not judged again
    at_once, _ = policy.judge_part(claims, declared, len(claims), tables, RULES)
    pd.testing.assert_frame_equal(ledger, at_once)


def test_a_reader_cannot_take_the_id_of_a_papers_claim():
    with pytest.raises(InputError, match=r"two claims have the id mine\.first"):
        policy.complete_ledger([FIRST, FIRST], {FIRST.id: FIRST}, [], tables, RULES)
