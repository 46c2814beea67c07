# @package _global_
defaults:
  - /shared/encoder
  - _self_

hops: 3

model:
  name: memnet_encoder
  kind: memnet_encoder
  hidden: 256
  attention:
    positions: true
    barriers: true
  augment:
    join: 0.2
    swap: 0
    reverse: 0.1
