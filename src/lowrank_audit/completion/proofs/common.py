"""A short way to declare a `Step`, for the three modules that list this proof's steps."""

from typing import Any

from lowrank_audit.paper import Step

# μ is the incoherence n‖u‖∞² of the true unit vector u, which is 1 if all its entries have the same
# size. The paper lets μ grow at most as a power of log n. Some steps are given the constant bound
# below, so that they cannot be shown to fail merely by taking μ large.
BOUNDED_MU = "mu <= 2"


def step(
    name: str,
    within: str,
    place: str,
    says: str,
    inequality: str = "",
    **fields: Any,
) -> Step:
    """The step `completion.step.NAME`, in the proof of the statement `within`.

    `place` is where the paper has it, and `says` is the step in words. Of the further `fields`,
    `shows` stands in for `inequality` by naming the left side of one of the statement's
    conclusions. A step with neither is one whose formula our copy of the paper lacks. `given` and
    `cites` list the facts and the results that the step may assume. `little_o` asks that the
    smaller side over the larger tend to 0, and `exact` that the inequality hold with no hidden
    constant. `repairs` marks a step of ours that mends a failed one, and `restates` gives the
    hypotheses or conclusions that the repair changes.
    """
    return Step(
        id=f"completion.step.{name}",
        within=within,
        place=place,
        says=says,
        inequality=inequality,
        **fields,
    )
