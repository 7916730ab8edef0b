# Robot failures, position of the part after a failed transfer: 47 series, 4 classes, 6 channels (bundled).
lp3:
  file: robot_execution_failures/lp3.data
  reader: robot_failures
