"""The baselines: a normaliser, features and a classifier, each chosen in config."""
