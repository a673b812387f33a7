import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from running import HOSTILE_LABEL, snakemake

# Tests already run in parallel, and small matrices gain nothing from threads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None)
settings.load_profile("seeded")


@pytest.fixture
def own_imports(monkeypatch):
    """For a paper that edits `sys.path` in this process: later tests cannot import its helpers."""
    from lowrank_audit.paper import reads  # not before the threads are set, since it loads NumPy

    monkeypatch.setattr(sys, "path", [*sys.path])
    yield
    reads.forget()


@pytest.fixture(scope="session")
def smoke_run(tmp_path_factory):
    """A finished run at smoke scale. Read it or copy it; do not change it."""
    if reused := os.environ.get("LOWRANK_AUDIT_SMOKE_RUN"):
        return Path(reused)
    folder = tmp_path_factory.mktemp("smoke") / "a rún with spaces"
    done = snakemake(folder, "explore", "all", config={"label": HOSTILE_LABEL})
    (folder / "output.txt").write_text(done.stdout)
    return folder
