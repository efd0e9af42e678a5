"""Random programs that are dense in aliasing hazards, the ways to run them, and a shrinker."""
