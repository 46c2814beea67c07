data:
  extra: null
  unlabelled: null
  name: files
  train: tiny.csv
  dev: null
  test: null
  exclude: null
  dev_share: 0.1
  test_share: 0.2
  split_seed: 0
  encoding: utf-8
  sheet: null
  columns:
    text: null
    title: null
    aspect: null
    start: null
    end: null
    label: null
    rating: null
  labels: null
  ratings: binary
seed: 0
folds: null
run_dir: run-memnet_plus
checkpoint: memnet_plus-1
reuse: null
overwrite: false
plots: false
vectors:
  name: null
  path: null
epochs: 12
patience: null
batch_size: 8
embedding_dim: 4
text:
  tokenizer: default
  lowercase: true
  numbers_to_words: false
  remove_punctuation: false
model:
  optimizer: adam
  learning_rate: 0.03
  weight_decay: 0.1
  averaging: 2.0
  dropout: 0.4
  tune_embeddings: false
  hidden: 4
  residual: false
  word_dropout: 0.1
  state_dropout: 0.3
  consistency: 0
  name: memnet_plus
  kind: memnet_plus
  extra_ratio: 1.5
  teacher: null
  taught_variants: 1
  attention:
    positions: true
    barriers: true
  augment:
    join: 0.35
    swap: 0.4
    reverse: 0.2
hops: 3
tagger:
  kind: words
  epochs: 12
  patience: null
  batch_size: 16
  embedding_dim: 4
  text:
    lowercase: true
  hidden: 4
  residual: true
  optimizer: adam
  learning_rate: 0.02
  weight_decay: 0.1
  averaging: 3.0
  dropout: 0.3
  word_dropout: 0.05
  state_dropout: 0.3
  consistency: 0
  tune_embeddings: false
trainer:
  accelerator: auto
  devices: 1
  precision: 32-true
logger:
  name: none
