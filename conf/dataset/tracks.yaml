# Simulated air tracks: three red groups and two blue ones crossing the date line, nine features.
tracks:
  reader: track_simulator
  options: {seed: 0, overlap: 0.25, noise: 1.0, missing: 0.03}
