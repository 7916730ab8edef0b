kind: leave_one_out
