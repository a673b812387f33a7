import textwrap

import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file under the current folder, which is a new one."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    return write
