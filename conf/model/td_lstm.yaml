# @package _global_
defaults:
  - /shared/recurrent
  - _self_

model:
  name: td_lstm
  kind: td_lstm
