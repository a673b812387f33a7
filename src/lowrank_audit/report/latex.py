"""The LaTeX files that a run exports, to be input in a review or a paper.

They are the ledger, the errata, a macro for each number in the findings, and the tables that a
paper declares in LATEX_TABLES. Both report/site.py and stages/gallery.py call `files`.

The findings here are the report's prose summaries of each paper (`Summary`), and `Audit` holds the
run's stored results. `audit.groups` has the ledger's rows by the heading that they are shown under.
"""

import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from lowrank_audit.base import numerals
from lowrank_audit.paper import loading
from lowrank_audit.report.findings import Summary
from lowrank_audit.report.papers import PaperTables
from lowrank_audit.report.rendering import render
from lowrank_audit.report.results import Audit

DIGIT_NAMES = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
SEED_MACRO = "auditSeed"  # templates/latex/numbers.tex defines it
NEEDS_LONGTABLE = "It needs amssymb, booktabs and longtable."


class File(NamedTuple):
    description: str  # for the report's list of downloads
    text: str


def files(audit: Audit, summaries: list[Summary], label: str, seed: int) -> dict[str, File]:
    """Return the files by name.

    Each begins with `label`, the config's name as the report shows it, and with the run's `seed`.
    """
    common = {"audit": audit, "label": label, "seed": seed}
    by_stem = {
        "ledger": _file("ledger", f"The ledger. {NEEDS_LONGTABLE}", groups=audit.groups, **common)
    }
    for paper in audit.papers:
        if paper.key in audit.groups:
            by_stem[f"ledger-{paper.key}"] = _file(
                "ledger",
                f"{paper.subject} alone. {NEEDS_LONGTABLE}",
                groups={paper.key: audit.groups[paper.key]},
                **common,
            )
    by_stem["errata"] = _file(
        "errata", f"The errata, with counterexamples and repairs. {NEEDS_LONGTABLE}", **common
    )
    by_stem["numbers"] = _file(
        "numbers", "The findings’ numbers, as macros.", macros=_macros(summaries), **common
    )
    for paper in audit.papers:
        for make_table in paper.declared("findings", "LATEX_TABLES"):
            stem = make_table.__name__
            if stem in by_stem:
                stem += f"-{paper.key}"
            by_stem[stem] = _papers_table(make_table, audit.tables_of(paper), **common)
    return {f"{stem}.tex": file for stem, file in by_stem.items()}


def _file(template: str, description: str, **values: Any) -> File:
    text = render(f"latex/{template}.tex", **values)
    return File(description, f"% Written by lowrank-audit, and again at each run.\n{text}")


def _papers_table(make_table: Callable[..., Any], tables: PaperTables, **common: Any) -> File:
    with loading.users_code():
        table = make_table(tables)
    title = (inspect.getdoc(make_table) or make_table.__name__).splitlines()[0]
    return _file(
        "table",
        f"{title} It needs booktabs.",
        title=title,
        heads=list(table.columns),
        rows=[list(map(_cell, row)) for row in table.itertuples(index=False)],
        **common,
    )


def _cell(value: Any) -> str:
    """Write one entry of a table: text, a number, or a pair of numbers as "first (second)".

    If the second number of a pair is not known, only the first is written.
    """
    if isinstance(value, str):
        return value
    if not isinstance(value, tuple):
        return numerals.in_report(value)
    first, second = map(numerals.in_report, value)
    return first if second == numerals.MISSING else f"{first} ({second})"


def _macros(summaries: Iterable[Summary]) -> dict[str, float]:
    """Return every number that the findings quote, by the name of its LaTeX macro."""
    macros: dict[str, float] = {}
    for summary in summaries:
        for key, value in summary.numbers.items():
            name = _macro_name(f"{summary.paper.key} {key}")
            while name in macros or name == SEED_MACRO:  # LaTeX refuses to define a name twice
                name += "X"
            macros[name] = value
    return macros


def _macro_name(words: str) -> str:
    """Return a name that LaTeX allows: letters only, and not starting with "end".

    >>> _macro_name("sbm NeededN"), _macro_name("my-paper_2 Held"), _macro_name("ending Held")
    ('sbmNeededN', 'myPaperTwoHeld', 'paperEndingHeld')
    """
    if words.startswith("end"):
        words = f"paper {words}"
    name, *later_words = re.findall(r"[A-Za-z]+|[0-9]", words)
    for word in later_words:
        name += DIGIT_NAMES[int(word)] if word.isdigit() else word[0].upper() + word[1:]
    return name
