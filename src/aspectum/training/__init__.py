"""Training networks with Lightning."""
