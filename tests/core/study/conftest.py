import pytest

from classlab.study.compose import Request
from classlab.study.study import studies


@pytest.fixture
def composed():
    """The studies that a command line's arguments come to."""
    return lambda *arguments, dirs=(), **data: studies(Request.of(arguments, data, dirs, multirun=False))


@pytest.fixture
def one(composed):
    def compose(*arguments, **options):
        [study] = composed(*arguments, **options)
        return study

    return compose
