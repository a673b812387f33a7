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

INTEGRATION = Path(__file__).with_name("integration")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(INTEGRATION) and not item.get_closest_marker("quick"):
            item.add_marker(pytest.mark.slow)
        if "smoke_run" in item.fixturenames:
            # One worker runs all of these, so that the smoke run is made only once.
            item.add_marker(pytest.mark.slow)
            item.add_marker(pytest.mark.xdist_group("smoke"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty current folder in which to write and run a throwaway paper."""
    from throwaway import Project  # not before the threads are set, since it loads NumPy

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    project = Project(tmp_path)
    yield project
    project.forget_imports()


@pytest.fixture(scope="session")
def smoke_run(tmp_path_factory):
    """A finished run at smoke scale. Read it or copy it; do not change it."""
    if reused := os.environ.get("LOWRANK_AUDIT_SMOKE_RUN"):
        return Path(reused)
    folder = tmp_path_factory.mktemp("smoke") / "a rún with spaces"
    done = snakemake(folder, "explore", "all", config={"label": HOSTILE_LABEL})
    (folder / "output.txt").write_text(done.stdout)
    return folder
