"""Claims of known truth from seven fields, on which the auditor's verdicts are scored.

Each id ends in `.true` or `.false`. These labels are model-labelled, and the claims and their
designs were written before any verdict was seen. A false claim is either a published error or a
true result made too strong; its source prints the error, corrects it, or gives the right form.
A source marked "(from memory)" was not opened. Of the others, a web page was read as the excerpt
that a search returned, and a work cited "as given in" another was seen only there.
"""

from lowrank_audit.paper import Paper

from . import (
    algorithms_cases,
    concentration_cases,
    inequalities_cases,
    matrices_cases,
    online_cases,
    optimisation_cases,
    statistics_cases,
)
from .algorithms_cases import *  # noqa: F403
from .concentration_cases import *  # noqa: F403
from .inequalities_cases import *  # noqa: F403
from .matrices_cases import *  # noqa: F403
from .online_cases import *  # noqa: F403
from .optimisation_cases import *  # noqa: F403
from .statistics_cases import *  # noqa: F403

FIELDS = [
    concentration_cases,
    matrices_cases,
    statistics_cases,
    optimisation_cases,
    online_cases,
    algorithms_cases,
    inequalities_cases,
]

PAPER = Paper(
    title="A casebook of known truths",
    settings={name: values for field in FIELDS for name, values in field.SETTINGS.items()},
)
CLAIMS = [claim for field in FIELDS for claim in field.CASES]
