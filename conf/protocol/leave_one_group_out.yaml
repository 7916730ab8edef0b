kind: leave_one_group_out
