"""Running the workflow as a user does, at smoke scale, and looking at what it left."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
SMOKE = ROOT / "config" / "smoke.yaml"
HOSTILE_LABEL = "Smoke <script>alert('x')</script> & 50% $x_1$"


def command(folder, *options, config=None, jobs=8):
    """`config` is laid over the smoke config."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "own.yaml").write_text(yaml.safe_dump(config or {}))
    files = ["--configfile", SMOKE, folder / "own.yaml"]
    return [BIN / "snakemake", *options, f"-j{jobs}", "--directory", folder, *files]


def run(arguments, succeeds=True, **more):
    """Run a command, with its errors in `stdout` too."""
    more.setdefault("cwd", ROOT)
    done = subprocess.run(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=1800, **more
    )
    assert (done.returncode == 0) == succeeds, done.stdout[-4000:]
    return done


def snakemake(folder, *options, config=None, jobs=8, **more):
    return run(command(folder, *options, config=config, jobs=jobs), **more)


def contents(folder, *patterns):
    """The bytes of the files that match, by relative path."""
    files = (path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def outputs(folder):
    return contents(
        folder, "figures/**/*", "results/tables/**/*", "results/*.parquet", "results/report/**/*"
    )


def raw_files(folder):
    """Each raw file with its inode, which changes if the file is written again."""
    return {path: path.stat().st_ino for path in folder.glob("results/raw/**/*.parquet")}


def raw_rows(paths):
    return pd.concat(map(pd.read_parquet, paths))


def nested(key, value):
    """The config that gives one value to a key such as "completion.fig3c.p"."""
    head, _, rest = key.partition(".")
    return {head: nested(rest, value) if rest else value}
