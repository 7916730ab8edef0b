# Wine: 178 wines of 3 cultivars, 13 chemical measurements (scikit-learn's copy).
wine:
  reader: sklearn
  options: {name: wine}
