from textwrap import dedent

import pytest


@pytest.fixture
def write(tmp_path):
    """Save text as a suite file, and return its path."""

    def save(text):
        path = tmp_path / "suite.yaml"
        path.write_bytes(dedent(text).removeprefix("\n").encode())
        return path

    return save
