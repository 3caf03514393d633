"""Retrieval methods. They see meshes and nothing else."""
