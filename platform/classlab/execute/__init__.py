"""Where fits run: local workers or Dask."""
