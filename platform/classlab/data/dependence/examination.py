"""The audit's steps on dependent cases, in turn. Each sees what the earlier ones did."""

import numpy as np

from classlab.contract import Note
from classlab.data.dependence import grouping, ordering
from classlab.data.dependence.clues import Clues
from classlab.data.dependence.remedies import Dependence
from classlab.data.draft import Draft
from classlab.data.spec import Spec


@np.errstate(over="ignore", invalid="ignore")  # Numbers too large to square are no evidence either way.
def examine(draft: Draft, spec: Spec, notes: list[Note]) -> Dependence:
    """Leave out the columns that only tell cases apart, and group or order the cases as their values ask."""
    found = Dependence(Clues(draft, spec.X if spec.data is None else spec.data), spec, notes)
    if spec.order is not None:
        ordering.follow_order(found, spec.order)
    ordering.leave_out_counters(found)
    if draft.reading.window:
        ordering.block_lone_recordings(found)
    is_open = not spec.independent and not found.has_users_groups
    if is_open and (found.draft.groups or not draft.reading.window):
        is_open = grouping.group(found)
    if is_open and found.order is None:
        ordering.find_order(found)
    ordering.leave_out_times(found)
    if draft.part.any():
        grouping.check_test_part(found)
        if found.clumps is not None or found.order is not None:
            found.remedies.clear()  # A fixed split stays as it is, so its score would not show them.
    elif found.order is not None:
        ordering.check_stretches(found)
    elif is_open and found.clumps is None and not found.draft.groups:
        ordering.ask_about_neighbours(found)
    return found
