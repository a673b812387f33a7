"""Generate the data and the JavaScript of each paper's explorer. report/site.py calls this.

The explorer is the part of the report in which a reader sets a theorem's parameters, and sees which
of its conditions hold. It is made from the paper's PARAMETERS and CONDITIONS. Their formulas become
JavaScript functions of an object `s` with the parameters' values, which static/explorer.js calls.
A `Parameter` is a variable with a default and a range, and a `Requirement` is one condition, an
inequality in the parameters. audit/conditions.py defines both.

A *panel* is an extra part of an explorer, which a paper's folder may add with a script of its own.
"""

import json
import re
from dataclasses import dataclass

from lowrank_audit.audit.conditions import Parameter, Requirement, with_defaults
from lowrank_audit.formula import Formula
from lowrank_audit.report import layout, wording
from lowrank_audit.report.papers import ReportedPaper
from lowrank_audit.report.results import Audit


@dataclass(frozen=True)
class Explorer:
    paper: ReportedPaper
    parameters: list[Parameter]
    conditions: list[Requirement]
    panel: str  # the JavaScript with which the paper adds results of its own, or ""

    @property
    def theorem(self) -> str:
        """The id of the statement whose conditions the explorer treats as the main ones.

        It is the paper's main theorem if that has conditions, or else the first statement with any.
        """
        statements = [condition.statement for condition in self.conditions]
        if self.paper.theorem in statements:
            return self.paper.theorem
        return statements[0] if statements else ""

    @property
    def definitions(self) -> list[str]:
        """What the symbols that are not parameters stand for, such as "C = 1"."""
        values = {}
        for condition in self.conditions:
            for name, value in condition.where.items():
                if name in condition.formula.tree.names:
                    values[name] = value
        return [f"{_as_text(name)} = {_as_text(value)}" for name, value in values.items()]

    @property
    def scalings(self) -> list[str]:
        """How the parameters change with n, such as "σ as n⁻¹"."""
        scalings = []
        for parameter in self.parameters:
            if parameter.scales and parameter.name != "n":
                power = _as_text(f"n**{parameter.scales:g}")
                scalings.append(f"{parameter.symbol} as {power}")
        return scalings

    def tied_to(self, parameter: Parameter) -> str:
        """Return the formula that a parameter follows until the reader sets it, or ""."""
        return _text_if_variable(parameter.default)

    def script(self) -> str:
        """Return the JavaScript that starts this explorer."""
        defaults = with_defaults({}, self.parameters)
        parameters = [
            _parameter_object(parameter, defaults[parameter.name]) for parameter in self.parameters
        ]
        conditions = [_condition_object(condition, self.theorem) for condition in self.conditions]
        paper = _js_object(
            {"key": self.paper.key, "theorem": wording.printed_name(self.theorem)},
            code={"parameters": _js_array(parameters), "conditions": _js_array(conditions)},
        )
        return f"explorer.start({paper});\n"


def explorers_of(audit: Audit) -> list[Explorer]:
    """Return an explorer for each paper that has parameters, and conditions on them or a panel."""
    explorers = []
    for paper in audit.papers:
        parameters = paper.declared("conditions", "PARAMETERS")
        names = {parameter.name for parameter in parameters}
        conditions = [
            condition
            for condition in paper.declared("conditions", "CONDITIONS")
            if names.issuperset(condition.formula.names)
        ]
        panel = _panel_script(paper, audit)
        if parameters and (conditions or panel):
            explorers.append(Explorer(paper, parameters, conditions, panel))
    return explorers


def _panel_script(paper: ReportedPaper, audit: Audit) -> str:
    """Join what the paper's EXPLORER functions write and its explorer.js, in a private scope."""
    if not paper.folder:
        return ""
    path = paper.folder.path / layout.PANEL
    if not path.is_file():
        return ""
    generated = [write(audit.tables_of(paper)) for write in paper.declared("findings", "EXPLORER")]
    return "\n".join(["(() => {", '"use strict";', *generated, path.read_text("utf-8"), "})();\n"])


def _parameter_object(parameter: Parameter, default_value: float) -> str:
    """Write a parameter as a JavaScript object. audit/conditions.py explains most fields.

    `usual` is its value when all parameters are at their defaults, from which its slider's scale is
    chosen. `start`, `low` and `high` compute its default and its range from the other parameters.
    """
    return _js_object(
        {
            "name": parameter.name,
            "symbol": parameter.symbol,
            "whole": parameter.whole,
            "open_low": parameter.open_low,
            "open_high": parameter.open_high,
            "scales": parameter.scales,
            "usual": default_value,
            "low_text": _text_if_variable(parameter.low),
            "high_text": _text_if_variable(parameter.high),
        },
        code={
            "start": _js_function(parameter.default),
            "low": _js_function(parameter.low),
            "high": _js_function(parameter.high),
        },
    )


def _condition_object(condition: Requirement, theorem: str) -> str:
    """Give both sides of the inequality, and as `decades` their log₁₀, which cannot overflow."""
    formula = condition.formula
    sides = ", ".join(side.javascript() for side in formula.sides)
    decades = ", ".join(side.javascript(log10=True) for side in formula.sides)
    # A parameter that shrinks with n can itself underflow, so its logarithm is passed in `logs`.
    # This turns each Math.log10(s["NAME"]) into logs["NAME"].
    decades = re.sub(r'Math\.log10\(s(\["[^"]+"\])\)', r"logs\1", decades)
    return _js_object(
        {
            "name": condition.name,
            "main": condition.statement == theorem,
            "relation": formula.relation,
            "names": formula.names,
        },
        code={"sides": f"(s) => [{sides}]", "decades": f"(s, logs) => [{decades}]"},
    )


def _js_object(values: dict[str, object], code: dict[str, str]) -> str:
    """Write an object whose fields are `values`, as JSON, and `code`, which is JavaScript."""
    fields = {name: json.dumps(value) for name, value in values.items()} | code
    return "{" + ", ".join(f"{name}: {value}" for name, value in fields.items()) + "}"


def _js_array(elements: list[str]) -> str:
    return "[\n" + ",\n".join(elements) + "]"


def _js_function(value: float | str) -> str:
    body = Formula(value).javascript() if isinstance(value, str) else json.dumps(value)
    return f"(s) => {body}"


def _text_if_variable(value: float | str) -> str:
    """Write a formula that depends on other parameters. A constant gives ""."""
    if isinstance(value, str) and Formula(value).names:
        return _as_text(value)
    return ""


def _as_text(value: float | str) -> str:
    return Formula(str(value)).unicode()
