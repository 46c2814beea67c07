# Choices that differ in a value or two. Each entry is offered as if it were the file GROUP/NAME.yaml.

# The classical models: features and a classifier. The networks come from their settings in Python.
model:
  adaboost: [default, adaboost]
  decision_tree: [default, decision_tree]
  doc2vec_mlp: [doc2vec, mlp]
  doc2vec_svm: [doc2vec, svm]
  knn: [default, knn]
  logreg: [default, logreg]
  naive_bayes: [counts, naive_bayes]
  nbsvm: [presence, nbsvm]
  random_forest: [default, random_forest]
  rbf_svm: [default, rbf_svm]
  svm: [default, svm]
  voting: [default, voting]
  word2vec_svm: [word2vec, svm]

# What each setting means is in src/aspectum/classical/settings.py.
classifier:
  adaboost: {kind: adaboost, trees: 200, feature_share: 0.25}
  decision_tree: {kind: decision_tree, min_samples_split: 2, max_depth: null}
  knn: {kind: knn, k: 25, power: 3}
  logreg: {kind: logreg, C: null}  # 0.5 for aspects, which have more features, and 20 for reviews
  naive_bayes: {kind: naive_bayes, alpha: 1.0}
  nbsvm: {kind: nbsvm, C: 0.01, alpha: 1.0, beta: 0.5}
  poly_svm: {kind: svm, kernel: poly, C: 1.0, degree: 3}
  random_forest: {kind: random_forest, trees: 500}
  rbf_svm: {kind: svm, kernel: rbf, C: 1.0}
  svm: {kind: svm, kernel: linear, C: null, degree: 3}  # linear: 0.05 for aspects, 0.5 for reviews

# For search=grid, by classifier: on `folds` folds, or on one split of `share`.
search/grids:
  adaboost: {folds: null, share: 0.1, grid: {classifier: {trees: [50, 100, 200]}}}
  decision_tree: {folds: null, share: 0.1, grid: {classifier: {min_samples_split: [2, 10, 20]}}}
  knn: {folds: null, share: 0.15, grid: {classifier: {k: [1, 5, 15, 25, 50, 100, 200, 400, 800]}}}
  logreg: {folds: 10, share: null, grid: {classifier: {C: [0.1, 5, 10, 15, 20]}}}
  mlp: {folds: null, share: 0.1, grid: {classifier: {dropout: [0.2, 0.5]}}}
  naive_bayes: {folds: 10, share: null, grid: {classifier: {alpha: [0.5, 1.0]}}}
  nbsvm: {folds: 5, share: null, grid: {classifier: {C: [0.01, 0.1, 1], beta: [0.25, 0.5, 1]}}}
  poly_svm: {folds: null, share: 0.1, grid: {classifier: {degree: [2, 3]}}}
  random_forest: {folds: null, share: 0.1, grid: {classifier: {trees: [50, 100, 200]}}}
  rbf_svm: {folds: null, share: 0.1, grid: {classifier: {C: [1, 10]}}}
  svm: {folds: 5, share: null, grid: {classifier: {C: [0.01, 0.03, 0.1, 0.3, 1]}}}
  voting: {folds: null, share: 0.1, grid: {classifier: {weights: {svm: [1, 3, 6]}}}}

logger:
  none: {name: none}
  csv: {name: csv}
  tensorboard: {name: tensorboard}

# Any argument of Lightning's Trainer can be added, as in +trainer.fast_dev_run=true.
trainer:
  auto: {accelerator: auto, devices: 1, precision: 32-true}
  cpu: {accelerator: cpu, devices: 1, precision: 32-true}
  gpu: {accelerator: gpu, devices: 1, precision: 16-mixed}
  ddp: {accelerator: auto, devices: 2, precision: 32-true}  # processes that split every batch

# Each is called with the optimiser, and steps once an epoch.
scheduler:
  cosine: {_target_: torch.optim.lr_scheduler.CosineAnnealingLR, T_max: "${epochs}"}
  step: {_target_: torch.optim.lr_scheduler.StepLR, step_size: 5, gamma: 0.5}
  plateau: {_target_: torch.optim.lr_scheduler.ReduceLROnPlateau, patience: 1, factor: 0.5}
