"""Filling the templates. Every value is escaped for the template's language, by its suffix."""

from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lowrank_audit.audit.verdict import MEANINGS
from lowrank_audit.report import escaping, layout, mathml, sources, wording

# A shape for each verdict, so that colour is never the only cue.
MARKS = {
    "confirmed": "✓",
    "supported": "○",
    "refuted": "✕",
    "not-observed": "△",
    "inconclusive": "?",
    "not-checked": "–",
}
LANGUAGES: dict[str, dict[str, Any]] = {
    "html": {"autoescape": True},
    "md": {"finalize": lambda value: escaping.markdown(str(value))},
    "tex": {
        "finalize": lambda value: escaping.latex(str(value)),
        "block_start_string": "<%",
        "block_end_string": "%>",
        "variable_start_string": "<<",
        "variable_end_string": ">>",
    },
}


def render(template: str, **values: Any) -> str:
    return _environment(template.rpartition(".")[2]).get_template(template).render(values)


@cache
def _environment(language: str) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(layout.TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **LANGUAGES[language],
    )
    words = (wording.number, wording.size, wording.span, wording.counted, wording.name)
    environment.filters |= {
        f.__name__: f for f in (*words, wording.symbols, wording.unbroken, mathml.typeset)
    }
    environment.tests["known"] = lambda value: wording.number(value) != wording.MISSING
    environment.globals |= {"MARKS": MARKS, "MEANINGS": MEANINGS, "GROUPS": sources.GROUPS}
    return environment
