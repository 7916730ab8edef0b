# Each case tested alone, and scored on the pooled predictions.
kind: leave_one_out
