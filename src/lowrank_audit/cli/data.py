"""The commands that run on the user's own files: cluster, complete and crowd."""

import os
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from lowrank_audit.base.errors import InputError

Out = Annotated[Path, typer.Option(metavar="CSV", help="Where to write the result.")]
Plot = Annotated[
    Path | None, typer.Option(metavar="IMAGE", help="Draw the diagnosis: .png, .pdf or .svg.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the random start.")]
Columns = Annotated[
    str, typer.Option(metavar="A,B,C", help="The table's columns to use, by name or from 1 up.")
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="That of the files read, such as cp1252 or utf-16."),
]


def cluster(
    graph: Annotated[
        Path,
        typer.Argument(
            help="An edge list, a square table of weights, or a Matrix Market, GML, GraphML, GEXF"
            " or Pajek file."
        ),
    ],
    out: Out,
    k: Annotated[
        int | None, typer.Option(help="The number of clusters; else it is guessed.")
    ] = None,
    method: Annotated[
        str | None, typer.Option(help="normalized (the default), kmeans, or the paper's mst.")
    ] = None,
    largest_component: Annotated[
        bool, typer.Option("--largest-component", help="Leave out the other components.")
    ] = False,
    unweighted: Annotated[bool, typer.Option("--unweighted", help="Ignore edge weights.")] = False,
    truth: Annotated[
        str | None, typer.Option(help="A node,label file, or the node attribute to score against.")
    ] = None,
    columns: Columns = "",
    seed: Seed = 0,
    plot: Plot = None,
    encoding: Encoding = None,
) -> None:
    """Cluster a graph, and say whether the theory applies. Writes node,cluster."""
    options = {"k": k, "method": method and method.lower(), "unweighted": unweighted}
    options |= {"largest_component": largest_component, "seed": seed, "encoding": encoding}
    _run("cluster", "sbm", graph, truth, columns, out, plot, options)


def complete(
    entries: Annotated[
        Path,
        typer.Argument(help="A row,col,value table, a grid with gaps, or Matrix Market."),
    ],
    out: Out,
    rank: Annotated[
        str | None,
        typer.Option(
            metavar="R|auto",
            help="The rank to fit; auto suits noisy data. By default 1 if that fits, else auto.",
        ),
    ] = None,
    allow_indefinite: Annotated[
        bool,
        typer.Option("--allow-indefinite", help="Fit a matrix that is not positive semidefinite."),
    ] = False,
    truth: Annotated[
        str | None, typer.Option(help="A file with the true entries, to score against.")
    ] = None,
    columns: Columns = "",
    seed: Seed = 0,
    plot: Plot = None,
    encoding: Encoding = None,
    rectangular: Annotated[
        bool,
        typer.Option("--rectangular", help="Rows and columns are different things, as in ratings."),
    ] = False,
    ignore_diagonal: Annotated[
        bool, typer.Option("--ignore-diagonal", help="Take the diagonal entries to be gaps.")
    ] = False,
    predict: Annotated[
        Path | None,
        typer.Option(metavar="PAIRS", help="Write only the entries of this row,col table."),
    ] = None,
    gap: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help="A value that marks a gap, or none; may be repeated."),
    ] = None,
) -> None:
    """Fill in a matrix, and say how far to trust the result. Writes row,col,value,observed."""
    options: dict[str, Any] = {"rank": rank, "allow_indefinite": allow_indefinite, "seed": seed}
    options |= {"rectangular": rectangular, "ignore_diagonal": ignore_diagonal, "predict": predict}
    options |= {"gap": gap or [], "encoding": encoding}
    if isinstance(rank, str):
        options["rank"] = int(rank) if rank.strip().isdecimal() else rank.lower()
    _run("complete", "completion", entries, truth, columns, out, plot, options)


def crowd(
    votes: Annotated[
        Path, typer.Argument(help="An item,worker,label table, or one with a column a worker.")
    ],
    out: Out,
    truth: Annotated[str | None, typer.Option(help="An item,label file to score against.")] = None,
    columns: Columns = "",
    seed: Seed = 0,
    plot: Plot = None,
    encoding: Encoding = None,
    method: Annotated[
        str, typer.Option(help="majority, rank1, dawid-skene, or auto to choose from the votes.")
    ] = "auto",
    workers: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Where to write each worker's accuracy.")
    ] = None,
) -> None:
    """Answer each item from workers' votes. Writes item,label,confidence."""
    options = {"method": method.lower(), "seed": seed, "encoding": encoding}
    _run("crowd", "completion", votes, truth, columns, out, plot, options, workers)


def _run(
    task: str,
    paper: str,
    path: Path,
    truth: str | None,
    columns: str,
    out: Path,
    plot: Path | None,
    options: dict[str, Any],
    workers: Path | None = None,
) -> None:
    if plot and plot.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"--plot must end in .png, .pdf or .svg, and {plot} does not")
    outputs = [output for output in (out, workers, plot) if output]
    _check_outputs(outputs, [Path(each) for each in (path, truth, options.get("predict")) if each])

    from lowrank_audit.data.diagnosis.placement import shipped_diagram
    from lowrank_audit.data.result import is_stdout, require_csv, write_table

    for table in filter(None, (out, workers)):
        require_csv(table)
    chosen = [name.strip() for name in columns.split(",")] if columns else []
    result = import_module(f"lowrank_audit.data.{task}").run(
        path, truth=truth, columns=chosen, diagram=shipped_diagram(paper), **options
    )
    if workers:
        write_table([result.workers], workers)
    result.write(out, plot, label=path.name)
    typer.echo(
        f"{result.text()}\nWrote {' and '.join(map(str, outputs))}.",
        err=any(map(is_stdout, outputs)),
    )


def _check_outputs(outputs: list[Path], inputs: list[Path]) -> None:
    taken = {os.path.realpath(path) for path in inputs}
    for output in outputs:
        if os.path.realpath(output) in taken:
            raise InputError(
                f"{output} is already read or written by this command; pick another name"
            )
        taken.add(os.path.realpath(output))
        try:
            if output.is_dir():
                raise InputError(f"cannot write {output}: it is a folder")
        except OSError as error:
            raise InputError(f"cannot write {output}: {error.strerror}") from error


COMMANDS = (cluster, complete, crowd)
