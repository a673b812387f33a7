"""Collecting the claims of a run from the lists named `CLAIMS`.

They come from the papers' own folders, from folders that extend a paper, and from plugins. The last
two are said to be a *reader's* claims. The stages `judge` and `audit` use this, as does every
command that judges claims.

Besides a `Claim`, such a list may hold a `Stated`, which ties a check to a statement of the paper's
LaTeX source, or a `Printed`, which replaces the formula of an existing claim. A folder that extends
a paper is one of that paper's `additions`.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from lowrank_audit.audit.claim import Claim
from lowrank_audit.base.errors import InputError
from lowrank_audit.paper import catalogue, loading, stated
from lowrank_audit.paper.catalogue import Folder
from lowrank_audit.paper.printed import Printed

# The number of a statement in a claim's id, such as "-3.1" or "-a.5" for one in an appendix.
_STATEMENT_NUMBER = re.compile(r"-(?P<appendix>[a-z]?)\.?(?P<major>\d*)\.?(?P<minor>\d*)(?=\.|$)")
# Claims are sorted by (appendix letter, section, number), where the main text has the letter "".
# These two values stand in for a missing letter or section, so that a claim without a number comes
# last.
_LAST_APPENDIX = "z"
_LAST_SECTION = 99


def papers_claims(folders: Sequence[Folder]) -> dict[str, Claim]:
    """The claims that the papers declare themselves, as opposed to their readers, by id."""
    items = [item for folder in folders for item in _read_list(folder, folder.key)]
    return {item.id: item for item in items if isinstance(item, Claim)}


def all_claims(plugins: Sequence[str], papers: Sequence[str]) -> list[Claim]:
    """Each paper's claims in reading order, then those that extend it, then the plugins'."""
    claims = []
    corrections = []
    for folder, items in _lists_in_order(plugins, papers):
        claims += [item for item in items if isinstance(item, Claim)]
        corrections += [(folder, item) for item in items if isinstance(item, Printed)]
    for folder, printed in corrections:
        try:
            corrected = printed.apply({claim.id: claim for claim in claims})
        except InputError as error:
            raise InputError(f"{folder.place_of(printed.id)}{error}") from None
        claims = [corrected if claim.id == corrected.id else claim for claim in claims]
    return claims


def _lists_in_order(
    plugins: Sequence[str], papers: Sequence[str]
) -> Iterator[tuple[Folder, list[Any]]]:
    for paper in catalogue.audited(papers):
        items = _read_list(paper, paper.key)
        if not paper.paper.latex:  # With a LaTeX source, the claims already follow its order.
            items = sorted(items, key=_reading_order)
        yield paper, items
        for addition in paper.additions:
            yield addition, _read_list(addition, paper.key)
    for entry in plugins:
        plugin = catalogue.plugin(entry)
        yield plugin, _read_list(plugin)


def _read_list(folder: Folder, paper_key: str = "") -> list[Any]:
    """The `Claim` and `Printed` objects that one folder or plugin declares itself.

    The folders that extend it are not read. If `paper_key` is given, the objects must all be about
    that paper.
    """
    items = folder.listed("claims", "CLAIMS", additions=False)
    has_latex = paper_key == folder.key and folder.paper.latex
    for item in items:
        if isinstance(item, stated.Stated):
            if not has_latex:
                raise InputError(f"{folder.place_of('Stated(')}Stated needs a PAPER with `latex`")
        elif not isinstance(item, Claim | Printed):
            raise InputError(f"{folder.place_of('CLAIMS')}CLAIMS must hold only Claim objects")
        elif paper_key and item.id.partition(".")[0] != paper_key:
            raise InputError(
                f"{folder.place_of(item.id)}the id {item.id} must start with its paper's key,"
                f" as in {paper_key}.{item.id.partition('.')[2]}"
            )
    return stated.claims_in_source_order(folder, items) if has_latex else items


def _reading_order(claim: Claim) -> tuple[str, int, int]:
    after_paper_key = claim.id.index(".")
    number = _STATEMENT_NUMBER.search(claim.id, after_paper_key)
    if number is None:
        return _LAST_APPENDIX, _LAST_SECTION, 0
    return number["appendix"], int(number["major"] or _LAST_SECTION), int(number["minor"] or 0)


@contextmanager
def locate_errors(claims: Sequence[Claim], folders: Sequence[Folder]) -> Iterator[None]:
    """If an error names a claim or its table, prefix the claim's file and line to the message."""
    try:
        with loading.users_code():
            yield
    except InputError as error:
        message = str(error)
        claim = _claim_named_in(message, claims)
        has_location = ", line " in message
        if claim is None or has_location:
            raise
        raise InputError(f"{_place_of_claim(claim, folders)}{message}") from None


def _claim_named_in(message: str, claims: Sequence[Claim]) -> Claim | None:
    words = {word.strip(";:,.") for word in message.split()}
    by_id = [claim for claim in claims if claim.id in words]
    by_table = [claim for claim in claims if claim.table_id in words]
    return next(iter(by_id + by_table), None)


def _place_of_claim(claim: Claim, folders: Sequence[Folder]) -> str:
    """The file and line that declare the claim, found by searching its paper's code; or ""."""
    papers_folders = [folder for folder in folders if folder.key == claim.paper]
    # The code may put an id together at run time, so that the whole id is nowhere in it. Search for
    # the id, and then for ever shorter prefixes: "a.b.c", then "a.b".
    search_texts = [claim.id.rsplit(".", parts)[0] for parts in range(claim.id.count("."))]
    for folder in papers_folders:
        statement = folder.manuscript.result_of(claim.id) if folder.paper.latex else None
        if statement:
            search_texts += statement.labels  # a `Stated` gives the label, and not the id
    for text in [*search_texts, "CLAIMS"]:
        for folder in papers_folders:
            if place := folder.place_of(text):
                return place
    return ""
