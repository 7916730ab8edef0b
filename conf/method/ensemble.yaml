# A blend of the default suite's methods, or of the `members` that you name.
ensemble:
  ensemble: {}
