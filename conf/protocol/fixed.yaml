# The data's own training and test parts.
kind: fixed
