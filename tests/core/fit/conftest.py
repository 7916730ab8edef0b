from dataclasses import replace

import pytest

from classlab.fit.task import Runner
from classlab.plan.planner import plan
from classlab.records import Fit
from classlab.study.compose import Request
from classlab.study.study import studies


@pytest.fixture
def planned():
    """The plan for a command line's arguments, or for a mapping."""
    return lambda *arguments, **data: plan(studies(Request.of(arguments, data, (), multirun=False))[0])


@pytest.fixture
def fitted():
    """A plan's fits by key, done in this process."""

    def fit(plan, shortcuts=True):
        fits = {}
        for workload, tasks in plan.work(()):
            runner = Runner(replace(workload, shortcuts=shortcuts))
            fits |= {task.key: runner.run(task) for task in tasks}
        for one in fits.values():
            assert isinstance(one, Fit), one.traceback
        return fits

    return fit
