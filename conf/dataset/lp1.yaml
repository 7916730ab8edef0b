# Robot failures, approach to grasp: 88 series, 4 classes, 6 channels (bundled).
lp1:
  file: robot_execution_failures/lp1.data
  reader: robot_failures
