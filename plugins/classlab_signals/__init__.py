"""Steps for signals, on SciPy: lengths, levels, filters and spectra."""
