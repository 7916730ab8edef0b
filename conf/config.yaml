# The settings of every study, unless it sets its own.
name: null      # the study file's stem, else the experiment, else the data sets' names
seed: 0
metric: auto    # accuracy, or balanced_accuracy where one class has three quarters of the cases
positive: null  # of two classes, the one that sensitivity speaks of; by default the rarer
decision: {}    # sensitivity: 0.9, specificity: 0.9 or costs: {LABEL: 5}; by default what suits the metric
inner_folds: 5  # of each training split, for tuning
trials: 30      # Optuna's budget for {between: [low, high]}
timeout: null   # seconds a fit
budget: null    # seconds that the default suite is sized to
published: null # a CSV file of others' scores, to rank beside the study's
mlflow: {}      # experiment: its name or path, if not the study's; tags: {NAME: VALUE} for every run
