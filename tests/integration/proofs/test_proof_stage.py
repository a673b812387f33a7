"""A user's own paper gets its steps decided by the workflow."""

import pandas as pd

PAPER = """
PAPER = Paper(theorem="theorem-1")
CONDITIONS = [Requirement("theorem-1", "size", "n * p >= log(n)**5", hidden_constant=True)]
CLAIMS = [Claim(id="mine.theorem-1", statement="It converges.", source="unreadable")]
STATEMENTS = [Statement("theorem-1")]
STEPS = [
    Step(id="mine.step.a", within="theorem-1", inequality="n * p >= log(n)**3", given=CONDITIONS),
    Step(id="mine.step.b", within="theorem-1", says="=A1"),
]
"""


def test_the_workflow_decides_a_users_steps_and_again_after_an_edit(project):
    def decided_steps():
        project.run("figures/proof_steps.csv", "-j1")
        return pd.read_csv("figures/proof_steps.csv", keep_default_na=False)

    project.paper(PAPER)
    steps = decided_steps()
    assert list(steps)[:7] == ["id", "paper", "within", "given", "step", "holds", "spare_logs"]
    assert steps[["holds", "spare_logs", "says"]].to_numpy().tolist() == [
        ["True", "2", ""],
        ["", "", "'=A1"],  # The quote stops a spreadsheet from taking the text for a formula.
    ]
    assert pd.read_parquet("results/proofs/powers.parquet").least[0] == 3

    project.edit("mine/paper.py", "**5", "**2")
    assert decided_steps().holds[0] == "False"
