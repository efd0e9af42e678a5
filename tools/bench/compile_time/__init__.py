"""Long programs, and how the cost of compiling them grows."""
