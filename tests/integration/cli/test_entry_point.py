"""The installed command, in a process of its own."""

from running import BIN, run


def test_a_mistake_ends_with_one_plain_message():
    command = [BIN / "lowrank-audit", "check", "completion", "--n", "9", "--p", "0"]
    output = run(command, succeeds=False).stdout
    assert output == "lowrank-audit: bad setting:\n  --p: must be in (0, 1] (got 0.0)\n"
