# Basic motions: 40 + 40 smart-watch series of 4 activities, 6 channels, 100 steps.
basic_motions:
  file: BasicMotions/BasicMotions_TRAIN.ts
  test_file: BasicMotions/BasicMotions_TEST.ts
  url: https://zenodo.org/records/11206179/files/
  reader: ts
