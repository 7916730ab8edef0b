# NATOPS gestures: 180 + 180 series of 6 hand signals, 24 channels, 51 steps.
natops:
  file: NATOPS/NATOPS_TRAIN.ts
  test_file: NATOPS/NATOPS_TEST.ts
  url: https://zenodo.org/records/11206248/files/
  reader: ts
