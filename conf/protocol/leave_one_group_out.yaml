# Each group tested alone.
kind: leave_one_group_out
