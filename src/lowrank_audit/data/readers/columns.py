"""Decide which column of a table fills each role, such as source, target and weight.

records.py calls this, and one rule serves every kind of table. If the user gives --columns, that
decides. Otherwise a role takes the column with a title known for it. The remaining roles take
columns by position, if the table has the right shape. Any other table is refused, with a message
that suggests a value for --columns. Columns count from 0 here, and from 1 in what the user types
and reads.

The first roles hold *names*, which are the ids of nodes, rows, items and the like. The last role
often holds a value, such as an edge's weight. The *ends* of an edge are its source and target. A
*cell* here is one field of the table, and `table.sample` is an evenly spaced selection of its rows.

A column is *free* if no role has claimed it by its title, and a role is *open* if it has no column
yet. *Bookkeeping* columns hold times, ids or row numbers, which a task seldom needs.
"""

from collections.abc import Sequence
from itertools import chain, combinations

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.quoting import listed, quoted
from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.roles import BOOKKEEPING, Role
from lowrank_audit.data.readers.table import Table

# The type of `user_columns`: the titles or numbers that the user gave with --columns. It is empty
# if they gave none, and None for a file that the option does not apply to, such as that of --truth.
Chosen = Sequence[str] | None


def look_up_columns(table: Table, user_columns: Sequence[str]) -> list[int]:
    """Return the positions of the columns that the user gave by title or by number."""
    positions = {str(index + 1): index for index in range(table.width)}
    # Under pandas' default header 0,1,2, the user's "1" could be a title or the first column's
    # number. Column numbers start at 1, so under such a header the user's numbers are taken as
    # titles only if one of them is 0.
    if "0" in user_columns or "0" not in table.header:
        positions |= {title.casefold(): index for index, title in enumerate(table.header)}
    for name in user_columns:
        if name.casefold() not in positions:
            columns = listed(table.header, 12) or f"numbered 1 to {table.width}"
            raise InputError(
                f"{table.sheet.path} has no column {quoted(name)}; its columns are {columns}"
            )
    return [positions[name.casefold()] for name in user_columns]


def guess_columns(table: Table, roles: Sequence[Role], user_columns: Chosen) -> list[int]:
    """Return each role's column, or refuse the table and suggest the likeliest columns."""
    header = table.header
    last_role = roles[-1]
    titled = _find_titled_columns(header, roles)
    open_roles = [role for role in roles if role not in titled and not role.optional]
    free = [i for i in range(max(table.width, len(open_roles))) if i not in titled.values()]
    # If there are columns to spare, pass over one that only holds pandas' or R's row names.
    if header and len(free) > len(open_roles):
        free = [i for i in free if not cells.ROW_NAMES_TITLE.fullmatch(header[i])]

    # The choice is clear if no role is open, or if there is exactly one free column for each.
    is_clear = not open_roles or len(free) == len(open_roles)
    if not is_clear and (not header or cells.is_default_header([header[i] for i in free])):
        # There are more columns than roles, and no titles to go by. The first spare column fills
        # the optional last role, such as an edge's weight, unless it holds times.
        spare_holds_times = [cells.are_times(table.sample[i]) for i in free[len(open_roles) :]]
        if last_role.optional and not spare_holds_times[0]:
            open_roles.append(last_role)
        is_clear = all(spare_holds_times) or _first_columns_suit(table, roles, free)

    # `doubt` stays empty if the guess is safe. Otherwise it is the reason for refusing the table.
    doubt = ""
    if not is_clear:
        doubt = f"cannot tell which of the {table.width} columns holds the {open_roles[-1].name}"
        free.sort(key=lambda i: _is_bookkeeping(table, i))  # Suggest such columns last.
    # If the first two roles name the same things, as the ends of an edge do, check that no other
    # pair of columns has clearly more names in common than the first two.
    if roles[1].shares_names and not titled:
        ends = _find_likelier_ends(table, free)
        if ends:
            doubt = f"columns {ends[0] + 1} and {ends[1] + 1} seem to name the same things"
            free = ends + [i for i in free if i not in ends]

    column_of_role = titled | dict(zip(open_roles, free, strict=False))
    positions = [column_of_role[role] for role in roles if role in column_of_role]
    if not doubt:
        return positions

    # The table is refused. Improve the columns that the message suggests, by looking for a
    # column of numbers to fill the last role.
    if last_role.numeric and last_role not in titled:
        value_column = find_value_column(table, positions[:2])
        if value_column is not None:
            positions = [*positions[:2], value_column]
        elif last_role.optional:
            positions = positions[:2]
    raise table.refusal(doubt, advise_columns(roles, positions, user_columns))


def advise_columns(roles: Sequence[Role], positions: list[int], user_columns: Chosen) -> str:
    """Tell the user how to have these columns read as `roles`."""
    numbers = ",".join(str(position + 1) for position in positions)
    names = ",".join(role.name for role in roles[: len(positions)])
    if user_columns is None:
        return f"A header that calls columns {numbers} {names} reads it"
    return f"--columns {numbers} reads it as {names}"


def find_value_column(table: Table, name_columns: list[int]) -> int | None:
    """Return the most varied column of numbers to the right of the names, if there is one."""
    distinct_counts = table.sample.iloc[:, max(name_columns) + 1 :].nunique()
    # Only the 50 most varied columns are tried, which bounds the work on a very wide table.
    for position in distinct_counts.nlargest(50).index:
        if cells.are_numbers(table.sample[position]) and not _is_bookkeeping(table, position):
            return position
    return None


def _find_titled_columns(header: list[str], roles: Sequence[Role]) -> dict[Role, int]:
    titled: dict[Role, int] = {}
    for role in roles:
        position = role.find(header, taken=list(titled.values()))
        if position is not None:
            titled[role] = position
    return titled


def _first_columns_suit(table: Table, roles: Sequence[Role], free: list[int]) -> bool:
    """Return True if the first untitled columns suit the roles, so that the rest can be ignored."""
    *name_columns, last_column = free[: len(roles)]
    values = table.sample[last_column]
    last_role = roles[-1]

    if not last_role.optional and not last_role.shares_names:
        if last_role.numeric:  # Any column of numbers could hold a matrix's values.
            return False
        # The last role is a label. Labels come from a small set, so each occurs twice or more on
        # average, and the columns before them identify the row.
        return table.is_key(name_columns) and 1 < values.nunique() <= len(values) / 2

    if len(free) > 3 and cells.has_fractions(table.sample[free[0]]):
        # A first column with fractions holds measurements, and not names.
        return False
    if table.header and roles[1].shares_names and _name_overlap(table, free[0], free[1]) == 0:
        # Two columns with no name in common are the ends only if the third surely holds weights.
        return len(free) == 3 and cells.has_fractions(table.sample[free[2]])
    if len(free) == 3 or not last_role.numeric:
        return True
    # Take the column for weights if it varies, or is always 1. Any other constant is unlikely to be
    # a weight.
    return values.nunique() > 1 or values[0] in ("1", "1.0")


def _holds_row_numbers(table: Table, position: int) -> bool:
    first_cells = table.sheet.column(position, table.rows[:99]).tolist()
    # Six cells or fewer could count 1, 2, 3, … by coincidence.
    return len(first_cells) > 6 and cells.is_counting(first_cells)


def _is_bookkeeping(table: Table, position: int) -> bool:
    """Return True if a column holds times or row numbers, going by its title or its cells."""
    if BOOKKEEPING.find(table.header[position : position + 1]) is not None:
        return True
    return _holds_row_numbers(table, position) or cells.are_times(table.sample[position])


def _name_overlap(table: Table, i: int, j: int) -> float:
    """Return the Jaccard index of the sets of names in two columns."""
    left = set(table.sample[i].unique())
    right = set(table.sample[j].unique())
    return len(left & right) / len(left | right)


def _find_likelier_ends(table: Table, free: list[int]) -> list[int]:
    """Return two columns that are likelier than the first two to be an edge's ends, or [].

    The two ends of an edge draw on one set of nodes, so their columns have many names in common.
    The *overlap* of two columns measures that, from 0 (no name in common) to 1 (the same names).
    """
    if len(free) < 3 or table.width < 3:
        return []
    sample = table.sample
    first, second, third = free[:3]
    overlap = {pair: _name_overlap(table, *pair) for pair in combinations(free[:4], 2)}
    first_overlap = overlap[first, second]
    # The first column may only number the rows, and the ends then follow it.
    if _holds_row_numbers(table, first) and overlap[second, third] >= min(0.5, first_overlap):
        return [second, third]

    i, j = max(overlap, key=lambda pair: overlap[pair])
    # Columns i and j overlap most, but a column of small whole weights overlaps with small node ids
    # by coincidence. There are two signs of that. The two columns are often equal within a row,
    # which the ends of an edge seldom are. Or the first two columns form a star, with one hub and
    # distinct leaves, which explains why they do not overlap although they are the ends.
    is_star = sample[first].nunique() == 1 and sample[second].is_unique
    often_equal = sample[i].eq(sample[j]).mean() > 0.05
    is_coincidence = cells.are_numbers(sample[j]) and (is_star or often_equal)
    if overlap[i, j] > max(0.5, 4 * first_overlap) and not is_coincidence:
        return [i, j]

    # In a row of Cytoscape's SIF format, such as `ann pp bob`, the middle column is the kind of
    # edge, which takes few values. The ends are then the first and the third column.
    if (
        first_overlap == 0
        and all(cells.is_word(cell) for cell in chain(sample[second], sample[third]))
        and sample[second].nunique() < sample[third].nunique()
    ):
        return [first, third]
    return []
