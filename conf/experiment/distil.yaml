# @package _global_
# memnet_plus taught by a saved model. Give model.teacher=FOLDER, and data.unlabelled= if you can.
defaults:
  - override /model: memnet_plus

epochs: 12
batch_size: 32

model:
  teacher: ???
  extra_ratio: 2.5
  consistency: 0  # a teacher's probabilities hold the network back from overfitting already
  dropout: 0.3
  state_dropout: 0.2
  augment:
    swap: 0.2
