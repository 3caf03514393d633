"""Comparisons that read atoms, as a yardstick for the surface methods."""
