# @package _global_
defaults:
  - /shared/word_network
  - _self_

epochs: 16
patience: 3
batch_size: 32  # sentences, each with all its aspects

model:
  learning_rate: 0.002
  averaging: 2.0
  hidden: 96
  residual: false
  word_dropout: 0.1
  state_dropout: 0.3
  consistency: 0
