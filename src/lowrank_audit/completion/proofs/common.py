"""A short way to declare a `Step`, for the three modules that list this proof's steps."""

from typing import Any

from lowrank_audit.paper import Step

# μ is the incoherence of the true vector, which the paper allows only up to a power of log n. A
# step that may assume this bound cannot be shown to fail merely by taking μ large.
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
    `cites` list the facts and the results that the step may assume. `little_o` asks for a smaller
    order, and `exact` allows no hidden constant. `repairs` marks a step of ours that mends a failed
    one, and `restates` gives the hypotheses or conclusions that it changes.
    """
    return Step(
        id=f"completion.step.{name}",
        within=within,
        place=place,
        says=says,
        inequality=inequality,
        **fields,
    )
