"""A held-out third set of claims of known truth, from six fields.

Each id ends in `.true` or `.false`. The labels are model-labelled. The claims and their designs
were written without reading the auditor's code or seeing any verdict. A false claim is a published
error or a true result pushed too far, and its source prints the error or gives the right form.
A source marked "(from memory)" was not opened. Any other was read as the excerpt that a search
returned, and a work cited "as given in" a page was seen only there.
"""

from lowrank_audit.paper import Paper

from . import (
    approximation_cases,
    control_cases,
    geometry_cases,
    markets_cases,
    numbers_cases,
    permutations_cases,
)
from .approximation_cases import *  # noqa: F403
from .control_cases import *  # noqa: F403
from .geometry_cases import *  # noqa: F403
from .markets_cases import *  # noqa: F403
from .numbers_cases import *  # noqa: F403
from .permutations_cases import *  # noqa: F403

FIELDS = [
    approximation_cases,
    control_cases,
    geometry_cases,
    markets_cases,
    numbers_cases,
    permutations_cases,
]

PAPER = Paper(
    title="A third casebook of known truths",
    settings={name: values for field in FIELDS for name, values in field.SETTINGS.items()},
)
CLAIMS = [claim for field in FIELDS for claim in field.CASES]
