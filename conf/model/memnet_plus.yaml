# @package _global_
defaults:
  - /shared/recurrent
  - _self_

hops: 3
epochs: 20
patience: null
batch_size: 16

model:
  name: memnet_plus
  kind: memnet_plus
  consistency: 0.5
  extra_ratio: 1.5
  teacher: null
  taught_variants: 1
  attention:
    positions: true
    barriers: true
  augment:
    join: 0.35
    swap: 0.1
    reverse: 0.2
