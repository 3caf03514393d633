"""From atoms to a closed mesh."""
