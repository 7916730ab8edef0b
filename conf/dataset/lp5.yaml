# Robot failures, motion with the part: 164 series, 5 classes, 6 channels (bundled).
lp5:
  file: robot_execution_failures/lp5.data
  reader: robot_failures
