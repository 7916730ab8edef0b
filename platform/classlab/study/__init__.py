"""YAML and overrides -> a typed, checked Study."""
