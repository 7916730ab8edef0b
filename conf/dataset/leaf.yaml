# Leaf: 340 leaves of 30 species, 14 shape and texture features (bundled).
leaf:
  file: leaf/leaf.csv
  reader: delimited
  header: false
  columns: [class, specimen, eccentricity, aspect_ratio, elongation, solidity, stochastic_convexity,
            isoperimetric_factor, maximal_indentation_depth, lobedness, average_intensity, average_contrast,
            smoothness, third_moment, uniformity, entropy]
  target: class
  drop: [specimen]
