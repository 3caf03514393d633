"""Labelled protein surfaces from Pfam families, and retrieval methods scored on them."""

__version__ = "0.1.0"
