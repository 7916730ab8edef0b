"""What a fitted method relies on: held-out permutation importance, effects and odds ratios."""
