"""Results that are kept under a digest of all that decides them."""
