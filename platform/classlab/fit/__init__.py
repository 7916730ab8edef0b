"""One method on one split: its steps, tuning, calibration and decisions."""
