"""Study -> splits -> tasks -> predictions."""
