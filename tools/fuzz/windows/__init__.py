"""Random chains of windows, and their trial under memory limits."""
