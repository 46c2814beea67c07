# @package _global_
defaults:
  - /shared/encoder
  - _self_

model:
  name: encoder_pair
  kind: encoder_pair
