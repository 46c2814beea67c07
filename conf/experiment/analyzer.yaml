# @package _global_
# Finds aspect terms and judges them, over word vectors.
defaults:
  - override /model: memnet_plus
  - override /tagger: words
