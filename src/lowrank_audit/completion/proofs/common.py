"""A short way to declare a `Step`, for the three modules that list this proof's steps."""

from typing import Any

from lowrank_audit.paper import Step

# The paper allows μ only up to a power of log n. A step that is given this bound cannot be shown
# to fail by means of a larger μ.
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

    `place` is where the paper has it, and `says` is the step in words. A step with neither an
    `inequality` nor `shows` is one whose formula our copy of the paper lacks.
    """
    return Step(
        id=f"completion.step.{name}",
        within=within,
        place=place,
        says=says,
        inequality=inequality,
        **fields,
    )
