# @package _global_
# The polar maps' paper again, with fair baselines, and extended to LRC, NRC and ProCRC.
defaults:
  - /claims: polar_paper
  - override /dataset: [lung, leaf, yale, wine, glass, forest]
  - override /method: [
      crc, ecrc, scrc, kcrc, crc_unscaled,
      src, esrc, ssrc, src_unscaled,
      lrc, elrc, slrc, nrc, enrc, snrc, procrc, eprocrc, sprocrc]
  - override /protocol: holdout
metric: accuracy
protocol: {train_fraction: [0.4, 0.5, 0.6, 0.7, 0.8], repeats: 10}
# The paper uses the plain residual and gives no λ. Each classifier keeps its default λ, whichever map
# comes before it, so that only the map differs. LRC is tuned, since no one λ suits it on all six sets.
method:
  crc: {crc: {lam: 0.01, residual: plain}}
  ecrc: {crc: {lam: 0.01, residual: plain}}
  scrc: {crc: {lam: 0.01, residual: plain}}
  kcrc: {crc: {lam: 0.01, residual: plain}}
  crc_unscaled: {crc: {lam: 0.01, residual: plain}}
  procrc: {procrc: {lam: 0.01}}
  eprocrc: {procrc: {lam: 0.01}}
  sprocrc: {procrc: {lam: 0.01}}
