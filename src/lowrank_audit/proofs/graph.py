"""The proof map: a directed acyclic graph of a paper's statements, by which proof uses which.

compose.py, step_table.py, statement_table.py and errata_table.py use it to follow citations, and to
find the statement (a theorem, a lemma or the like) that a claim, step or erratum belongs to.
"""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from lowrank_audit.base.errors import InputError
from lowrank_audit.proofs import Statement, Step


class Graph:
    """One paper's statements.

    A statement's *names* are its id, such as "lemma-3.2", and the ids in its field `also`, which
    lists any other numbers that the paper gives it. These attributes are dictionaries by id:

    uses : the statements that its proof cites, in its own `uses` or in a step's `cites`.
    rests_on : itself, and all that it uses directly or indirectly.
    depth : the length of the longest chain of uses that starts from it.
    """

    def __init__(
        self, paper: str, statements: Sequence[Statement], steps: Sequence[Step] = ()
    ) -> None:
        self.paper = paper
        self.statements = list(statements)
        self._id_by_name = self._index_names()
        self.uses = self._collect_uses(steps)
        self.rests_on: dict[str, set[str]] = {}
        self.depth: dict[str, int] = {}
        for name in self._in_topological_order():
            uses = self.uses[name]
            self.rests_on[name] = {name}.union(*(self.rests_on[used] for used in uses))
            self.depth[name] = max((self.depth[used] + 1 for used in uses), default=0)

    def __contains__(self, name: str) -> bool:
        return name in self._id_by_name

    def id_of(self, name: str) -> str:
        """The id of the statement with this name, or the name itself if there is none."""
        return self._id_by_name.get(name, name)

    def ids_of(self, names: Iterable[str]) -> list[str]:
        """The ids of the named statements, leaving out repeats and names not on the map."""
        return list(dict.fromkeys(self._id_by_name[name] for name in names if name in self))

    def title_of(self, name: str, default: str) -> str:
        titles = {statement.id: statement.title for statement in self.statements}
        return titles.get(self.id_of(name), default)

    def touched_by(self, names: Iterable[str]) -> list[str]:
        """The ids of the named statements, and of all that rest on one of them."""
        ids = set(self.ids_of(names))
        return [statement.id for statement in self.statements if self.rests_on[statement.id] & ids]

    def of_claim(self, claim: str, restated_as: str = "") -> list[str]:
        """The statements that a claim tests: the one that its id names, and `restated_as`.

        `restated_as` is another number under which the paper states the same result.
        The id sbm.lemma-3.2.norm could name lemma-3 or lemma-3.2. The longest match counts.
        """
        paper, _, rest = claim.partition(".")
        if paper != self.paper:
            return []
        matches = [name for name in self._id_by_name if f"{rest}.".startswith(f"{name}.")]
        return self.ids_of([max(matches, key=len, default=""), restated_as])

    def _index_names(self) -> dict[str, str]:
        id_by_name = {}
        for statement in self.statements:
            for name in (statement.id, *statement.also):
                if name in id_by_name:
                    raise InputError(f"{self.paper} declares the statement {name} twice")
                id_by_name[name] = statement.id
        return id_by_name

    def _collect_uses(self, steps: Sequence[Step]) -> dict[str, list[str]]:
        uses = {}
        for statement in self.statements:
            for name in statement.uses:
                if name not in self:
                    raise InputError(
                        f"{self.paper}: {statement.id} uses {name}, which is not in STATEMENTS"
                    )
            uses[statement.id] = self.ids_of(statement.uses)
        for step in steps:
            if step.within in self:
                within = self.id_of(step.within)
                uses[within] = self.ids_of([*uses[within], *step.cites])
        return uses

    def _in_topological_order(self) -> list[str]:
        try:
            return list(TopologicalSorter(self.uses).static_order())
        except CycleError as error:
            circle = " uses ".join(reversed(error.args[1]))
            raise InputError(f"{self.paper}'s proof goes in a circle: {circle}") from None
