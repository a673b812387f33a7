from pathlib import Path

import pytest

PUBLIC = Path(__file__).resolve().parents[3] / "shared" / "data"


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
