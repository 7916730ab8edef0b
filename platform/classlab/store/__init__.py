"""The record of finished fits."""
