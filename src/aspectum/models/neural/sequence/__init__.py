"""Networks that read a text once, in order, and answer every question about it from that."""
