# Lung tissue: 203 samples of 5 classes, filtered to 1,543 genes.
lung:
  file: lung_bhattacharjee_1543/bhattacharjee-2001_database.csv
  url: https://schlieplab.org/Static/Supplements/CompCancer/Affymetrix/bhattacharjee-2001/bhattacharjee-2001_database.txt
  reader: transposed
