# @package _global_
# Finds (aspect, opinion, polarity).
defaults:
  - override /model: extractor
  - override /data: aste_14res

task: triplets
