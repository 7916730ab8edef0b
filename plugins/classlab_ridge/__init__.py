"""Ridge regression on class indicators, with held-out scores for the price of one fit."""
