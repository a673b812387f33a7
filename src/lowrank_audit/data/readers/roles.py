"""The columns that each kind of table needs, and the names that headers give to them.

A *role* is what a column means, such as an edge's source or a vote's label. Each reader passes its
roles to `table.py` and `records.py`, which look for a column to fill each. A column's *title* is
its cell in the header row.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Role:
    name: str
    # Regular expressions for its other titles, separated by spaces, with the likeliest first.
    # They are matched against titles in lower case and without punctuation.
    aliases: str
    optional: bool = False  # The column may be absent.
    may_be_empty: bool = False  # Its cells may be empty.
    numeric: bool = False
    # True if it names the same things as the table's first role. For example, an edge's target
    # names nodes, just as its source does.
    shares_names: bool = False

    def find(self, header: Sequence[str], taken: Sequence[int] = ()) -> int | None:
        """Return the position of this role's title in `header`, passing over those in `taken`.

        >>> WORKER.find(["task", "Annotator_ID", "answer"])
        1
        """
        titles = [re.sub(r"[\W_]", "", cell.casefold()) for cell in header]
        for alias in (self.name, *self.aliases.split()):
            for position, title in enumerate(titles):
                if position not in taken and re.fullmatch(f"{alias}(id|idx|index|name)?", title):
                    return position
        return None


# An edge list. The alias `[a-z]{2,}1` matches titles such as node1 and protein1.
SOURCE = Role("source", "(from|src|source|start|origin|sender)(node)? [a-z]{2,}1 node[a_] u i row")
TARGET = Role(
    "target",
    "(to|dst|dest|destination|target|end|receiver)(node)? [a-z]{2,}2 nodeb v j col",
    shares_names=True,
)
WEIGHT = Role(
    "weight",
    "weights? value count strength w (edge|link)weight (combined)?score similarity affinity",
    optional=True,
    numeric=True,
)
EDGE_ROLES = (SOURCE, TARGET, WEIGHT)

# The entries of a symmetric matrix.
ROW = Role("row", "rows i source from [a-z]{2,}1")
COL = Role("col", "cols columns? j target to [a-z]{2,}2", shares_names=True)
VALUE = Role(
    "value",
    "values val entry weight similarity cov(ariance)? corr(elation)? v .*ratings? stars score",
    may_be_empty=True,
    numeric=True,
)
SYMMETRIC_ROLES = (ROW, COL, VALUE)

# The entries of a rectangular matrix, which are often ratings.
USER = Role("user", "user u customer reviewer person respondent subject student")
RATED_ITEM = Role(
    "item", "item movie film product book isbn asin song track artist anime joke business question"
)
ROW_OR_USER = Role("row", f"{ROW.aliases} {USER.aliases}")
COL_OR_ITEM = Role("col", f"{COL.aliases} {RATED_ITEM.aliases}")
RECTANGULAR_ROLES = (ROW_OR_USER, COL_OR_ITEM, VALUE)

# The entries to predict. A table of ratings serves too, so it may have values.
PAIR_ROLES = (
    ROW_OR_USER,
    COL_OR_ITEM,
    Role("value", VALUE.aliases, optional=True, may_be_empty=True),
)

# The votes that `crowd` reads: in each, a worker (a person) gives a label to an item.
# `Role.find` lets a title end in id, idx, index or name, unless its alias ends in `$`. So a
# column `annotation` is a label, but `annotation_id`, which only numbers the rows, is not.
ITEM = Role("item", "task question example instance object image doc document hit unit orig sample")
WORKER = Role("worker", "annotator rater labell?er judge coder user voter turker amtworkers?(ids)?")
LABEL = Role(
    "label",
    "choices? answer$ response$ vote$ class category rating$ annotation$ judge?ment$ answer",
    may_be_empty=True,
)
VOTE_ROLES = (ITEM, WORKER, LABEL)

# The true classes of nodes or items.
TRUE_LABEL = Role(
    "label",
    "truth gold groundtruth gt truelabel class cluster community group department answer club"
    " value",
    may_be_empty=True,
)
TRUTH_ROLES = (Role("name", f"node vertex item {ITEM.aliases} id"), TRUE_LABEL)

# The column of row names in a matrix that is written out in full.
ROW_NAMES = Role(
    "id", "index name rows? user customer person subject respondent student participant"
)

# A column of times, ids or types, which is seldom one that a task needs.
BOOKKEEPING = Role(
    "id", ".*(time|date|year|month|day|stamp|edat|type|id|index|key) t ts label layer"
)
