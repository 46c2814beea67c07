defaults:
  - _self_
  - vectors: glove.840B.300d
  - model: memnet
  - tagger: null
  - data: sample
  - trainer: auto
  - logger: none
  - scheduler: null
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

data:
  extra: null  # more labelled training data: a named set or a file, or a list of them
  unlabelled: null  # the same, for model.teacher to label

task: null  # polarity, review, terms, triplets, quads or categories; else by the model and the data
seed: 0
monitor: null  # the dev score that chooses the epoch: loss, accuracy, macro_f1 or f1
refit: false  # once dev has made its choices, train again on train + dev
init: null  # a saved network to go on training
callbacks: {}  # Lightning's, by a name of your own: +callbacks.NAME._target_=CLASS
folds: null  # k also cross-validates on the training data
run_dir: null  # a new folder under outputs/
checkpoint: null  # a new folder under checkpoints/
reuse: null  # with a tagger: a saved model to give it to, so that only the tagger is trained
overwrite: false
plots: null  # drawn for a single run, not for the jobs of a sweep

# Aspectum makes the run folder itself, once the run is whole.
hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    subdir: .
  job:
    name: aspectum
    chdir: false
