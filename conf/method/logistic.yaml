# Logistic regression on standardised features, with C tuned.
logistic:
  standard: {}
  logistic: {C: tune}
