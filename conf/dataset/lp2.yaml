# Robot failures, transfer of a part: 47 series, 5 classes, 6 channels (bundled).
lp2:
  file: robot_execution_failures/lp2.data
  reader: robot_failures
