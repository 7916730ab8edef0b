"""The preprocessing steps and standard classifiers that other methods are measured against."""
