"""A held-out second set of claims of known truth, from eight fields.

Each id ends in `.true` or `.false`. The labels are model-labelled. The claims and their designs
were written without reading the auditor's code or seeing any verdict. A false claim is a published
error or a true result pushed too far, and its source prints the error or gives the right form.
A source marked "(from memory)" was not opened. Any other was read as the excerpt that a search
returned, and a work cited "as given in" a page was seen only there.
"""

from lowrank_audit.paper import Paper

from . import (
    branching_cases,
    chains_cases,
    econometrics_cases,
    graphs_cases,
    information_cases,
    learning_cases,
    numerics_cases,
    sketching_cases,
)
from .branching_cases import *  # noqa: F403
from .chains_cases import *  # noqa: F403
from .econometrics_cases import *  # noqa: F403
from .graphs_cases import *  # noqa: F403
from .information_cases import *  # noqa: F403
from .learning_cases import *  # noqa: F403
from .numerics_cases import *  # noqa: F403
from .sketching_cases import *  # noqa: F403

FIELDS = [
    branching_cases,
    chains_cases,
    econometrics_cases,
    graphs_cases,
    information_cases,
    learning_cases,
    numerics_cases,
    sketching_cases,
]

PAPER = Paper(
    title="A second casebook of known truths",
    settings={name: values for field in FIELDS for name, values in field.SETTINGS.items()},
)
CLAIMS = [claim for field in FIELDS for claim in field.CASES]
