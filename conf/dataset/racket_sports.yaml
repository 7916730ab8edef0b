# Racket sports: 151 + 152 smart-watch series of 4 strokes, 6 channels, 30 steps.
racket_sports:
  file: RacketSports/RacketSports_TRAIN.ts
  test_file: RacketSports/RacketSports_TEST.ts
  url: https://zenodo.org/records/11206263/files/
  reader: ts
