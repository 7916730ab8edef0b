# The methods that series get when none is named. One is left out, for cost, past any of its limits.
# Those with no limit thin their own features.
majority: {}
channel_forest: {}
pca_ed: {n_cases: 20000}
dtw_knn: {n_cases: 3000, max_length: 1000}
ssa_kernel: {n_cases: 3000, n_channels: 100}
bag_of_systems: {n_cases: 3000, extra: true}
minirocket: {}
multirocket_hydra: {}
shapelets: {}
quant: {}
ensemble: {members: [minirocket, multirocket_hydra, shapelets, quant]}
