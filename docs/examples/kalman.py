"""A Kalman filter that tracks a point in the plane from noisy positions. As a script, it writes kalman.mlir."""

import exg.jax
import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.linalg import cho_factor, cho_solve

# The state is a position and a velocity, and only the position is seen.
MOVE = np.eye(4) + 0.1 * np.eye(4, k=2)
SENSE = np.eye(2, 4)


@exg.jax.jit
def update(mean: jax.Array, cov: jax.Array, seen: jax.Array) -> tuple[jax.Array, jax.Array]:
    mean, cov = MOVE @ mean, MOVE @ cov @ MOVE.T + 1e-3 * jnp.eye(4)
    gain = cho_solve(cho_factor(SENSE @ cov @ SENSE.T + 0.25 * jnp.eye(2)), SENSE @ cov).T
    return mean + gain @ (seen - SENSE @ mean), cov - gain @ SENSE @ cov


if __name__ == "__main__":
    mean, cov = np.zeros(4), np.eye(4)
    for step in range(1, 21):
        mean, cov = update(mean, cov, np.array([0.2, -0.1]) * step)
    print(*(f"{x:.2f}" for x in mean))
    update.module(mean, cov, np.zeros(2)).save("kalman.mlir")
