"""Results -> console, files, page and MLflow."""
