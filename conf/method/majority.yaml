# Always the commonest training label: the score to beat.
majority:
  majority: {}
