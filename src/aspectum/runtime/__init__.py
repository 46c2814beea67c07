"""What makes networks fast. Each fast path is derived from the module and checked against it."""
