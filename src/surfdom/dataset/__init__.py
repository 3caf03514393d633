"""Prepared structures, and the numbered, labelled datasets made of them."""
