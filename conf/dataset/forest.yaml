# Forest type mapping: 198 + 325 places of 4 types, 27 satellite features.
forest:
  file: forest_type_mapping/training.csv
  test_file: forest_type_mapping/testing.csv
  url: https://archive.ics.uci.edu/static/public/333/forest+type+mapping.zip
  sha256:
    - d63da464655f4ec7c95bb310f560adecc7b716258bc379e4e0ca59f91a5ebf18
    - 8f1dc6b2e437122f958d0ec96b81c32f5c175b57ad901de8fe4052e2443bd315
  reader: delimited
  target: class
