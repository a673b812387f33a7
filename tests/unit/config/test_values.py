"""A config's values are checked, and each spelling of one gives the same config."""

import math

import pytest
from running import nested

from lowrank_audit.base.errors import InputError
from lowrank_audit.config.settings import Config


@pytest.mark.parametrize(
    ("key", "value", "allowed"),
    [
        ("completion.fig3c.p", [0.1, 0], "(0, 1]"),
        ("completion.fig3c.p", [0.1, "1e-1"], "must not repeat"),
        ("completion.fig3c.p", [], "at least 1"),
        ("completion.fig3c.beta0", [math.nan], "finite"),
        ("completion.fig3c.eta", "nan", "finite"),
        ("completion.fig3c.eta", "fast", "must be a number"),
        ("completion.fig3c.trials", 0, "greater than or equal to 1"),
        ("completion.fig3c.trials", 2.5, "integer"),
        ("completion.fig3c.trials", True, "must be a number"),
        ("completion.fig3c", {"trails": 5}, "unknown key 'trails'; allowed: trials,"),
        ("completion.phase_one", {"np": [10**6]}, "np must be at most the smallest n"),
        ("audit.confidence", 95, "less than 1"),
        ("seed", -1, "greater than or equal to 0"),
    ],
)
def test_a_bad_value_names_its_key_and_what_is_allowed(key, value, allowed):
    with pytest.raises(InputError) as raised:
        Config.load(nested(key, value))
    assert f"{key}: " in str(raised.value)
    assert allowed in str(raised.value)


def test_every_spelling_of_a_number_is_one_config(tmp_path):
    loaded = []
    for beta0, count in (("1e-9", "1e3"), ("1.0e-9", "1000"), ("[0.000000001]", "'1000'")):
        (tmp_path / "own.yaml").write_text(
            f"completion: {{fig3c: {{beta0: {beta0}, trials: {count}}}}}"
        )
        loaded.append(Config.load(tmp_path / "own.yaml").model_dump_json())
    assert len(set(loaded)) == 1
