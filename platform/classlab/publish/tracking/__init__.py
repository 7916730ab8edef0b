"""MLflow, as a view of the record. Only the process that `tracker` starts imports it."""
