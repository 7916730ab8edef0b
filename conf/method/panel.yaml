# Logistic regression on a few columns, which are chosen inside each split. Their number is tuned.
panel:
  panel: {size: tune}
  standard: {}
  logistic: {}
