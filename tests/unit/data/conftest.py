from pathlib import Path

import pytest
from running import snakemake

PUBLIC = Path(__file__).resolve().parents[4] / "shared" / "data"


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, exactly as given."""

    def save(content, name="input.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def public():
    if not PUBLIC.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return PUBLIC


@pytest.fixture
def in_the_workflow():
    """Runs an entry of the config's `data` in the current folder. Returns its results' folder."""

    def made(**entry):
        Path("bare").mkdir(exist_ok=True)
        Path("bare/paper.py").touch()
        snakemake(Path.cwd(), "data_mine", config={"papers": ["bare"], "data": {"mine": entry}})
        return Path("results/data/mine")

    return made
