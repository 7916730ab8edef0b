import pytest

from classlab.data import load


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes under a name, and loads that file."""

    def run(name, content=None, **spec):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load("data", {"path": tmp_path / name} | spec)

    return run
