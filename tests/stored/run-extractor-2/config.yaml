data:
  extra: null
  unlabelled: null
  name: files
  train: quads.csv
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
    opinion: null
    category: null
  labels: null
  ratings: binary
task: quads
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
epochs: 20
patience: null
batch_size: 16
embedding_dim: 12
text:
  tokenizer: default
  lowercase: true
  numbers_to_words: false
  remove_punctuation: false
model:
  name: extractor
  kind: extractor
  optimizer: adam
  learning_rate: 0.02
  weight_decay: 0.1
  averaging: 0
  teacher: null
  extra_ratio: null
  tune_embeddings: false
  dropout: 0
  hidden: 12
  residual: false
  word_dropout: 0.05
  state_dropout: 0.3
  features: 16
  pair_dropout: 0
  longest_span: 12
trainer:
  accelerator: auto
  devices: 1
  precision: 32-true
logger:
  name: none
