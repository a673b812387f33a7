import pytest


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, exactly as given."""

    def save(content, name="input.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
