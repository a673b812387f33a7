"""`lowrank-audit implies`: decide one step of a proof for all large n."""

import json
from typing import Annotated

import typer


def implies(
    step: Annotated[str, typer.Argument(help='A comparison, such as "n*p >= log(n)**2".')],
    given: Annotated[
        list[str] | None, typer.Option(help="A comparison to assume; repeat it for more.")
    ] = None,
    little_o: Annotated[
        bool, typer.Option("--little-o", help="Ask for a smaller order, not just a constant.")
    ] = False,
    exact: Annotated[
        bool, typer.Option("--exact", help="Ask for the step with its constant.")
    ] = False,
    large: Annotated[str, typer.Option(help="The name that tends to infinity.")] = "n",
    constant: Annotated[
        list[str] | None, typer.Option(help="A name that does not vary; may be repeated.")
    ] = None,
    variable: Annotated[
        list[str] | None, typer.Option(help="A name that does, though it is pi, e or C.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Decide whether a step follows from the givens, for all large n and up to a constant.

    Write Python arithmetic with log, exp, sqrt, max and min. Every name is positive, and so is
    taken to be a difference such as p - q or a logarithm such as log(d). A given holds with its
    constants, unless it is written with ≲ or ≳. Nothing else is assumed.
    The status is 0 for a yes or a no, and 1 for a question that cannot be decided.
    """
    from lowrank_audit.base.errors import InputError
    from lowrank_audit.formula import Formula

    # Parsed first, so that bad input is refused before the solver loads.
    asked, *known = (Formula(each) for each in (step, *(given or ())))

    from lowrank_audit.proofs import wording
    from lowrank_audit.proofs.decide import decide
    from lowrank_audit.proofs.solver.orders import Undecided

    try:
        answer = decide(
            asked,
            known,
            little_o,
            exact=exact,
            large=large,
            constants=constant or (),
            variables=variable or (),
        )
    except Undecided as reason:
        raise InputError(f"cannot decide this, which is neither a yes nor a no: {reason}") from None
    if as_json:
        found = {
            "holds": answer.holds,
            "spare_logs": answer.spare_logs,
            "spare": wording.spare(answer),
            "any_constant": answer.any_constant,
            "needs": [known[index].text for index in answer.needs] if answer.holds else None,
            "assumed_positive": answer.positive,
            "family": None if answer.holds else wording.family(answer),
            "certificate": wording.certificate(answer),
        }
        typer.echo(json.dumps(found, indent=2))
        return
    verdict = "Yes, {} follows" if answer.holds else "No, {} does not follow"
    typer.echo(
        f"{verdict.format(wording.comparison(asked, exact, little_o))}: {wording.spare(answer)}."
    )
    if answer.holds and not (answer.any_constant or exact):
        typer.echo("It holds up to a constant; --exact asks whether the one written will do.")
    typer.echo("\n".join(wording.certificate(answer)))


COMMANDS = (implies,)
