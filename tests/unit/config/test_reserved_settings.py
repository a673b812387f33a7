"""A setting cannot take a name that the tables or the config use."""

import pytest

from lowrank_audit.base.errors import InputError


def write_paper(project, setting, more=""):
    return project.paper(
        f"""
        @experiment()
        def means(trial, **cell):
            return {{"x": trial.rng().random()}}

        PAPER = Paper(settings={{"means": {{"trials": 2, "{setting}": ["a", "b"]}}}})
        {more}
        """
    )


@pytest.mark.parametrize("setting", ["variant", "trial", "cell"])
def test_a_setting_named_as_a_column_of_the_tables_is_refused_at_its_line(project, setting):
    file = write_paper(project, setting)
    line = file.read_text().partition("PAPER =")[0].count("\n") + 1
    with pytest.raises(InputError) as error:
        project.config()
    assert str(error.value) == (
        f"bad config:\n  {file}, line {line}: a setting cannot be called {setting!r}, since the"
        " tables use that name; rename it"
    )


def test_it_is_refused_in_a_class_of_settings_too(project):
    project.paper(
        """
        class Means(fields.Grid):
            variant: fields.Axis[str]

        class Settings(fields.Section):
            means: Means

        @experiment()
        def means(trial, variant):
            return {"x": 1}

        PAPER = Paper(settings=Settings)
        """
    )
    with pytest.raises(InputError, match="a setting cannot be called 'variant'"):
        project.plan(mine={"means": {"variant": ["a", "b"], "trials": 2}})


def test_a_setting_named_experiment_works_where_no_table_has_that_column(project):
    write_paper(project, "experiment")
    assert project.table("means_trials").experiment.tolist() == ["a", "a", "b", "b"]


@pytest.mark.parametrize(
    "declaration",
    [
        'CONDITIONS = [Requirement("theorem-1", "size", "n >= 1")]',
        "sizes = table(of=SETTINGS)(lambda cells, rules: cells)",
    ],
    ids=["conditions", "table of settings"],
)
def test_a_setting_named_experiment_is_refused_where_a_table_has_that_column(project, declaration):
    write_paper(project, "experiment", more=declaration)
    with pytest.raises(InputError, match="a setting cannot be called 'experiment'"):
        project.config()


@pytest.mark.parametrize("setting", ["all", "cells", "copy"])
def test_a_setting_named_as_a_part_of_the_config_is_refused(project, setting):
    write_paper(project, setting)
    with pytest.raises(InputError, match=f"the name {setting} is ours; use another"):
        project.config()
