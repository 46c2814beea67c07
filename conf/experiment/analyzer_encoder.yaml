# @package _global_
# Finds aspect terms and judges them, with two fine-tuned copies of an encoder.
defaults:
  - override /model: memnet_encoder
  - override /tagger: encoder
