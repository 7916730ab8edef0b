"""Support vector machines, with five ways to tell many classes apart."""
