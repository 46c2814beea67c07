# @package _global_
defaults:
  - /shared/word_network
  - _self_

epochs: 20
batch_size: 16  # sentences, each with all its aspects

model:
  learning_rate: 0.002
  hidden: 64
  residual: false
  word_dropout: 0.1
  state_dropout: 0.3
