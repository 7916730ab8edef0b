"""Moving tracks: features from position reports, a simulated scene and map views."""
