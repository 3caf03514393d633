"""A dataset made ready for machine learning: small meshes with features, splits, and a loader."""
