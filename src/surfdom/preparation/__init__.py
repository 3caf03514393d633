"""One structure through the four stages: cleaning, protonation, surface and potential."""
