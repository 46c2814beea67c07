data:
  extra: null
  unlabelled: null
  name: sample
  dev_share: 0.1
  split_seed: 0
task: null
seed: 0
monitor: null
refit: false
init: null
callbacks: {}
folds: null
run_dir: run
checkpoint: model
reuse: null
overwrite: false
plots: false
vectors:
  name: null
  path: null
hops: 2
location: 4
epochs: 3
patience: 5
batch_size: 32
embedding_dim: 2
text:
  tokenizer: default
  lowercase: true
  numbers_to_words: false
  remove_punctuation: false
model:
  name: memnet
  kind: memnet
  optimizer: adam
  learning_rate: 0.003
  weight_decay: 0.1
  averaging: 1.0
  consistency: 0
  augment:
    join: 0
    swap: 0
    reverse: 0
  teacher: null
  taught_variants: 1
  extra_ratio: null
  tune_embeddings: false
  dropout: 0.4
  score: additive
  aspect_dropout: 0.3
  carry_rate: 0.1
trainer:
  accelerator: auto
  devices: 1
  precision: 32-true
logger:
  name: none
