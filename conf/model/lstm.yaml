# @package _global_
defaults:
  - /shared/recurrent
  - _self_

model:
  name: lstm
  kind: lstm
