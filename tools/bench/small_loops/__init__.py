"""What jax_loops.py times: JAX programs, and plain C for some of them."""
