# Robot failures, approach to release: 117 series, 3 classes, 6 channels (bundled).
lp4:
  file: robot_execution_failures/lp4.data
  reader: robot_failures
