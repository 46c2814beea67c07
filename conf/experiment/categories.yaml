# @package _global_
# Finds the categories that a text speaks of, and judges each.
defaults:
  - override /model: extractor
  - override /data: restaurant

task: categories
patience: 4
