# Japanese vowels: 270 + 370 utterances by 9 speakers, 12 channels, 7 to 29 steps.
japanese_vowels:
  file: JapaneseVowels/JapaneseVowels_TRAIN.ts
  test_file: JapaneseVowels/JapaneseVowels_TEST.ts
  url: https://zenodo.org/records/18735628/files/
  reader: ts
