"""What several benchmarks need: types of arguments, and processes that take turns."""
