kind: words
epochs: 20
patience: null
batch_size: 16
embedding_dim: null
text:
  lowercase: true
hidden: 64
residual: true
optimizer: adam
learning_rate: 0.004
weight_decay: 0.1
averaging: 3.0
dropout: 0.3
word_dropout: 0.05
state_dropout: 0.3
consistency: 0
tune_embeddings: false
