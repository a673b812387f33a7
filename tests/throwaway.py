"""A user's folder with a throwaway paper in it. Tests get one from the fixture `project`."""

import textwrap
from pathlib import Path

import yaml
from running import BIN, run

from lowrank_audit.cli.maintenance.verdicts import ledger_of
from lowrank_audit.config.settings import Config
from lowrank_audit.in_process import compute_tables
from lowrank_audit.paper import file_tracking
from lowrank_audit.paper.claims import all_claims
from lowrank_audit.pipeline.cache.trials import why_again
from lowrank_audit.pipeline.plan import make_plan

IMPORTS = """
import os, random, subprocess, sys
from pathlib import Path

import numpy as np
import pandas as pd

from lowrank_audit.paper import *

HERE = Path(__file__).parent
"""


class Project:
    """The paper's key is `mine`. Keywords of the methods are laid over the config."""

    def __init__(self, folder: Path):
        self.folder = folder

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def paper(self, source):
        """Write mine/paper.py, below the imports that most papers need."""
        return self.write("mine/paper.py", IMPORTS + textwrap.dedent(source))

    def experiment(self, body, top="", settings="'n': 2", options="", end=""):
        """Write a paper whose one experiment, `f`, has this body and three trials."""
        lines = [
            textwrap.dedent(top),
            f"PAPER = Paper(settings={{'f': {{'trials': 3, {settings}}}}})",
            f"@experiment({options})",
            "def f(trial, n, **others):",
            textwrap.indent(textwrap.dedent(body), "    "),
            textwrap.dedent(end),
        ]
        source = "\n".join(lines)
        # Each worker imports the paper, so leave out the slow imports unless they are needed.
        imports = IMPORTS
        if "pd." not in source:
            imports = imports.replace("import pandas as pd\n", "")
        if "Claim(" not in source:
            imports = imports.replace("import *", "import Paper, experiment, figure")
        return self.write("mine/paper.py", imports + source)

    def trials(self, replay=False, cached=True, **settings):
        """The trials of `f`. Without `replay`, the cache has only its key to go by."""
        limits = {} if replay else {"replay_seconds": 0}
        return self.table("f_trials", cached, mine={"f": settings}, limits=limits)

    def reason_to_simulate(self, replay=False):
        """Why `f` would be simulated again. Empty if the cache holds all its trials."""
        plan = self.plan()
        if replay:
            plan.verify_cache(["mine/f"])
        return why_again(plan.wanted["mine/f"]) if plan.missing() else ""

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))

    def config(self, **settings):
        return Config.load({"papers": ["mine"]}, settings)

    def plan(self, **settings):
        return make_plan(self.config(**settings))

    def table(self, name, cached=False, **settings):
        """Without Snakemake. With `cached`, use and fill results/raw."""
        return compute_tables(self.config(**settings), [f"mine/{name}"], cached)[f"mine/{name}"]

    def ledger(self, cached=False, **settings):
        """Every claim's row by its id, judged in this process."""
        config = self.config(**settings)
        return ledger_of(all_claims(config.plugins, config.papers), config, cached)

    def run(self, *options, succeeds=True, env=None, **settings):
        """Run the real workflow. This takes seconds, so it belongs in tests/integration."""
        config_file = self.write("own.yaml", yaml.safe_dump({"papers": ["mine"]} | settings))
        command = [BIN / "lowrank-audit", "run", ".", *options, "--configfile", config_file]
        return run(command, succeeds=succeeds, cwd=self.folder, env=env)

    def forget_imports(self):
        file_tracking.forget()
