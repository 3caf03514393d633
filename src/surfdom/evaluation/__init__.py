"""Scores of a dissimilarity matrix against a dataset's labels."""
