# Image segmentation: 2,310 regions of 7 kinds, 19 features.
segment:
  file: segment/segment.arff
  url: https://www.openml.org/data/download/36/dataset_36_segment.arff
  reader: arff
