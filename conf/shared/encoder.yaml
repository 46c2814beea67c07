# @package _global_
epochs: 5
patience: null
batch_size: 12  # sentences, each with all its aspects

model:
  encoder: FacebookAI/roberta-base  # any Hugging Face encoder, or its folder
  encoder_rate: 2.0e-5
  frozen_layers: 2
  max_tokens: 256
  optimizer: adam
  learning_rate: 0.0002
  weight_decay: 0.01
  averaging: 0
