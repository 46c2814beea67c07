"""Plain torch modules, a file for each model, and the batches that they read."""
