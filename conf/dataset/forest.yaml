# Forest type mapping: 198 + 325 places of 4 types, 27 satellite features.
forest:
  file: forest_type_mapping/training.csv
  test_file: forest_type_mapping/testing.csv
  url: https://archive.ics.uci.edu/static/public/333/forest+type+mapping.zip
  reader: delimited
  target: class
