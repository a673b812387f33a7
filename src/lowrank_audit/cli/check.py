"""`lowrank-audit check`: phase lengths and conditions at any setting."""

import json
import math
from typing import Annotated, Any, TypeVar

import typer
from pydantic import BaseModel, ValidationError

from lowrank_audit.cli.text import aligned, number, size
from lowrank_audit.conditions import Condition
from lowrank_audit.errors import InputError
from lowrank_audit.fields import explain

app = typer.Typer(
    help="Phase lengths and conditions at any setting, up to n = 1e100.", no_args_is_help=True
)

N = Annotated[float, typer.Option(help="The size, up to 1e100.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Model = TypeVar("Model", bound=BaseModel)

LENGTHS = {
    "T1": "end of Phase I, as Lemma 5.1 defines it",
    "T1_log_free": "the same without logarithms and μ (Section 4)",
    "T1_fixed_start": "the same for a fixed start (Appendix F)",
    "T2_prime": "β² reaches λ/(64 log n) (Lemma 4.1)",
    "T2": "end of Phase II (Lemma 6.1)",
}


@app.command()
def completion(
    n: N,
    p: Annotated[float, typer.Option(help="The sampling rate.")],
    mu: Annotated[float, typer.Option(help="The incoherence.")] = 1.0,
    sigma: Annotated[float, typer.Option(help="The noise's standard deviation.")] = 0.0,
    beta0: Annotated[
        float | None, typer.Option(help="The size of the start; by default 1/n.")
    ] = None,
    eta: Annotated[float, typer.Option(help="The step size.")] = 0.1,
    lam: Annotated[float, typer.Option("--lambda", help="The eigenvalue.")] = 1.0,
    as_json: Json = False,
) -> None:
    """Kim and Chung's phase lengths, and the conditions of their Theorem 3.1."""
    from lowrank_audit.completion import settings, theory

    if beta0 is None:
        beta0 = 1 / n if 1 <= n < math.inf else 1.0  # a bad n is reported below
    given = _checked(settings.Setting, n=n, p=p, mu=mu, sigma=sigma, beta0=beta0, eta=eta, lam=lam)
    setting = theory.Setting(**given.model_dump())
    found, conditions = theory.phases(setting), theory.with_smallest_n(setting)
    if as_json:
        lengths = {**found.lengths, "T_star": found.T_star, "reasons": found.reasons}
        _print_json(given, conditions, **lengths, phase_two_is_empty=found.phase_two_is_empty)
        return
    rows = [
        (name, "none" if t is None else t, found.reasons.get(name, LENGTHS[name]))
        for name, t in found.lengths.items()
    ]
    typer.echo(
        aligned([*rows, ("T_star", f"{found.T_star:.1f}", "the theorem's leading-order T2")])
    )
    if found.phase_two_is_empty:
        typer.echo(
            "T1 does not come before T2: by the lemma's own definition, Phase II is empty here."
        )
    _print_conditions(
        conditions,
        "Hidden constants are 1. The smallest n keeps p and μ, and scales β₀ and σ as 1/n.",
    )


@app.command()
def sbm(
    n: N,
    k: Annotated[int, typer.Option(help="The number of clusters.")],
    p: Annotated[float, typer.Option(help="The edge probability inside a cluster.")],
    q: Annotated[float, typer.Option(help="The edge probability across clusters.")],
    as_json: Json = False,
) -> None:
    """The conditions of Mao and Zhang's Theorem 1.1 and its lemmas, beside the known bounds."""
    from lowrank_audit.sbm import settings, theory

    given = _checked(settings.Setting, n=n, k=k, p=p, q=q)
    conditions = theory.with_smallest_n(n, k, p, q)
    if as_json:
        _print_json(given, conditions)
    else:
        _print_conditions(
            conditions, f"C is 1 and C₀ is {theory.C0:g}. The smallest n keeps k, p and q."
        )


def _checked(model: type[Model], **values: float) -> Model:
    try:
        return model(**values)
    except ValidationError as error:
        raise InputError(
            "bad setting:\n" + explain(error, "--").replace("--lam:", "--lambda:")
        ) from None


def _print_conditions(conditions: list[tuple[Condition, float]], footnote: str) -> None:
    rows = [
        (
            c.statement,
            c.text,
            number(c.lhs),
            number(c.rhs),
            "yes" if c.met else "no",
            number(c.margin),
            size(n),
        )
        for c, n in conditions
    ]
    head = ("statement", "condition", "left", "right", "met", "margin", "smallest n")
    typer.echo(f"\n{aligned([head, *rows])}\n\n{footnote}")


def _print_json(setting: BaseModel, conditions: list[tuple[Condition, float]], **more: Any) -> None:
    def finite(value: float) -> float | None:
        """JSON has no infinity: null stands for "never", or for a number past 1e308."""
        return value if math.isfinite(value) else None

    listed = [
        {"statement": c.statement, "name": c.name, "condition": c.text}
        | {"lhs": finite(c.lhs), "relation": c.relation, "rhs": finite(c.rhs), "met": c.met}
        | {
            "margin": finite(c.margin),
            "smallest_n": finite(n),
            "hidden_constant": c.hidden_constant,
        }
        for c, n in conditions
    ]
    typer.echo(
        json.dumps({"setting": setting.model_dump(), **more, "conditions": listed}, indent=2)
    )
