# @package _global_
# The gains that Luo and Zheng report for representation classifiers on polar maps.
#
# The paper does not say whether its CRC and SRC baselines scale their features, so each claim meets both
# forms. Its "up to" figures are `at: some`. Its Lung has 12,600 genes; `lung` has 1,543.
claims:
  - &crc
    method: [ecrc, scrc]
    beats: [crc, crc_unscaled]
    dataset: leaf
    by: 12
    train_fraction: [0.4, 0.5, 0.6, 0.7, 0.8]
    source: Luo and Zheng, on representation-based classification under polar transforms, section 4.2
  - {<<: *crc, by: 17, train_fraction: 0.8, at: some}
  - &src {<<: *crc, method: [esrc, ssrc], beats: [src, src_unscaled], by: 10}
  - &kernel {<<: *crc, beats: kcrc, by: 1.3, train_fraction: 0.8}

  - {<<: *crc, dataset: wine, by: 3.4}
  - {<<: *src, dataset: wine, by: 17.66}
  - {<<: *crc, dataset: wine, beats: kcrc, by: 3.18, at: some}

  - {<<: *crc, dataset: glass, by: 5.62, at: some}
  - {<<: *src, dataset: glass, by: 3.28, at: some}
  - {<<: *crc, dataset: glass, beats: kcrc, by: 3.91, at: some}

  - {<<: *crc, dataset: forest, by: 2.58}
  - {<<: *src, dataset: forest, by: 1.39, at: some}

  - {<<: *crc, dataset: yale, by: 0.6, train_fraction: 0.8}
  - {<<: *src, dataset: yale, method: ssrc, by: 0.3, train_fraction: 0.8}
  - {<<: *src, dataset: yale, method: esrc, by: 1.7, train_fraction: 0.8}
  - {<<: *kernel, dataset: yale, by: 3.5}

  - {<<: *crc, dataset: lung, by: 1.5, train_fraction: 0.8}
  - {<<: *src, dataset: lung, by: 0.5, train_fraction: 0.8}
  - {<<: *crc, dataset: lung, beats: kcrc, by: 0}
