"""Labelled protein surfaces from Pfam families, and retrieval methods scored on them."""
