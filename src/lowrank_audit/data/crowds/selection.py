"""Choose among models by the one-standard-error rule, for methods.py and dawid_skene.py.

The models are those of the command `crowd`, which explain the votes that people cast on items.
The rule takes the simplest model whose score is within one standard error of the best score.
"""

import math

import numpy as np

# However small the standard error, a richer model must make the votes 20 times as likely.
LEAST_CLEAR_LEAD = math.log(20)


def first_near_best(scores: list[np.ndarray]) -> int:
    """Return the position of the first model that the best one does not clearly beat.

    `scores` has an array for each model, simplest first, with its log-likelihood on each item.
    """
    best = max(scores, key=np.sum)
    # `deficits[m, i]` is how far model m's log-likelihood on item i is below the best model's. The
    # standard error is that of a model's total deficit.
    deficits = best - np.array(scores)
    item_count = deficits.shape[1]
    standard_errors = math.sqrt(item_count) * deficits.std(axis=1)
    is_near_best = deficits.sum(axis=1) <= np.maximum(LEAST_CLEAR_LEAD, standard_errors)
    return int(np.argmax(is_near_best))
