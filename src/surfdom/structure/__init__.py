"""From an archive entry to one complete, protonated chain."""
