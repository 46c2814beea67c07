# @package _global_
# Finds (aspect, category, opinion, polarity).
defaults:
  - override /model: extractor
  - override /data: acos_restaurant

task: quads
