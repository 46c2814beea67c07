# @package _global_
defaults:
  - /shared/recurrent
  - _self_

hops: 3

model:
  name: ram
  kind: ram
