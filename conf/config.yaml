# The settings of every study, unless it sets its own.
name: null      # the study file's stem, else the experiment, else the data sets' names
seed: 0
metric: auto    # accuracy, or balanced_accuracy where one class has three quarters of the cases
inner_folds: 5  # of each training split, for tuning
trials: 30      # Optuna's budget for {between: [low, high]}
timeout: null   # seconds a fit
mlflow: {}      # experiment: its name or path, if not the study's; tags: {NAME: VALUE} for every run
