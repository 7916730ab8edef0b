"""The jobs behind the commands and the Python API: each strings the stages together."""
