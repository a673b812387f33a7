"""An experiment's trials, or a figure, at any settings and without Snakemake."""

import io
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from lowrank_audit.base.errors import InputError
from lowrank_audit.config.settings import Config, located
from lowrank_audit.in_process import compute_tables
from lowrank_audit.paper import catalogue, loading, style
from lowrank_audit.pipeline import paths, run_folder
from lowrank_audit.pipeline.plan import Plan, make_plan
from lowrank_audit.stages.plot import changes, drawn, experiments_shown

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def simulate(
    experiment: str, *, seed: int | None = None, cache: str | Path | None = None, **settings: Any
) -> pd.DataFrame:
    """Run an experiment in this process.

    Parameters
    ----------
    experiment
        PAPER/NAME, where PAPER is a built-in key or the path of a paper's folder.
    seed
        By default the config's.
    cache
        The folder of a run. Its last config takes the place of the default one, its trials are
        reused, and new ones are added to them. Without it, nothing is read or written.
    **settings
        The experiment's keys in the config. Any but `trials` may be a list.

    Returns
    -------
    DataFrame
        A row for each trial, or each step of one: `cell`, the settings, `trial`, the measurements.

    Examples
    --------
    >>> trials = simulate("completion/fig3c", n=100, p=0.2, beta0=[1, 1e-6], trials=3)
    >>> trials.groupby("beta0").size().tolist()
    [3, 3]
    """
    with _base(experiment, seed, cache) as (base, paper, name):
        (folder,) = (folder for folder in base.folders if folder.key == paper)
        _require(name, [one.name for one in folder.experiments if not one.of], paper, "experiment")
        plan, table = _changed(base, [(paper, name)], settings), f"{paper}/{name}_trials"
        return compute_tables(plan.config, [table], cached=cache is not None)[table]


def plot(
    figure: str, *, seed: int | None = None, cache: str | Path | None = None, **settings: Any
) -> "Figure":
    """Simulate what a figure needs, and draw it.

    Parameters
    ----------
    figure
        PAPER/NAME, as under figures/.
    seed, cache, **settings
        As for `simulate`. The settings are those of the experiment that the figure shows. A list
        that the figure has no axis for gives a panel for each value.

    Returns
    -------
    matplotlib.figure.Figure
        A notebook shows it; elsewhere, call its `savefig`.

    Examples
    --------
    >>> len(plot("completion/fig1", eta=[0.1, 0.05]).subfigs)
    2
    """
    with _base(figure, seed, cache) as (base, paper, name):
        figures = {one.name: one for one in base.figures(base.folders) if one.paper == paper}
        _require(name, list(figures), paper, "figure")
        shown = figures[name]
        plan = _changed(base, experiments_shown(base, shown), settings)
        tables = compute_tables(plan.config, shown.table_ids, cached=cache is not None)
        style.use(plan.config.style)
        with drawn(shown, [tables[i] for i in shown.table_ids], changes(plan, shown)) as (made, _):
            png = io.BytesIO()
            made.savefig(png, format="png", dpi=130)  # also fixes the ticks' look while in style
    made._repr_png_ = png.getvalue  # type: ignore[attr-defined]  # for notebooks without pyplot
    return made


@contextmanager
def _base(id: str, seed: int | None, cache: str | Path | None) -> Iterator[tuple[Plan, str, str]]:
    """In the cache's folder: the plan before the call's settings, the paper's key, and the name."""
    entry, _, name = id.rpartition("/")
    if not entry:
        raise InputError(f"give PAPER/NAME, such as completion/fig3c, and not {id!r}")
    folder = Path(cache or "")
    given = (
        run_folder.last_run(folder)["config"]
        if cache and (folder / paths.LAST_RUN).exists()
        else {}
    )
    listed = given.get("papers", [])
    if entry not in (Path(one).name for one in listed):
        given = {k: v for k, v in given.items() if k not in (Path(one).name for one in listed)}
        listed = located({"papers": [entry]}, [folder, Path()])["papers"]
    folder.mkdir(parents=True, exist_ok=True)
    with chdir(folder), loading.users_code():
        overlay = {"papers": listed} | ({} if seed is None else {"seed": seed})
        keys = [found.key for found in catalogue.find(listed)]
        yield make_plan(Config.load(given, overlay)), entry if entry in keys else keys[0], name


def _require(name: str, names: list[str], paper: str, kind: str) -> None:
    if name not in names:
        raise InputError(f"{paper} has no {kind} {name}; it has {', '.join(names) or 'none'}")


def _changed(base: Plan, experiments: list[tuple[str, str]], settings: Mapping[str, Any]) -> Plan:
    if settings and not experiments:
        raise InputError("this figure shows no one experiment, so it takes no settings")
    plain = {k: v.tolist() if hasattr(v, "tolist") else v for k, v in settings.items()}
    overlays = ({paper: {name: plain}} for paper, name in experiments)
    plan = make_plan(Config.load(base.dumped[0], *overlays))
    plan.check_limits(plan.wanted[f"{paper}/{name}"] for paper, name in experiments)
    return plan
