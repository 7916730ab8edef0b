from dataclasses import replace
from functools import partial

import pytest

from classlab.fit.task import Runner
from classlab.plan.planner import plan
from classlab.records import Fit
from classlab.study.compose import Request
from classlab.study.study import studies


def _read(fits, keys):
    return [fits[key] for key in keys]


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
        for work in plan.blends((), partial(_read, fits)):
            for workload, tasks in work:
                fits |= {task.key: Runner(workload).run(task) for task in tasks}
        for one in fits.values():
            assert isinstance(one, Fit), one.traceback
        return fits

    return fit
