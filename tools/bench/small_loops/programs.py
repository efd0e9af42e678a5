"""JAX programs of the kinds that people run on CPUs: small states, many steps. Sizes are keyword arguments.

Each returns a function and its arguments. They need `jax_enable_x64`.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

Program = tuple[Callable[..., Any], tuple[Any, ...]]


def normal(*shape: int, dtype: type = np.float32, seed: int = 0) -> np.ndarray:
    return np.random.default_rng([seed, *shape]).standard_normal(shape).astype(dtype)


def linear_system(state: int, observed: int) -> tuple[np.ndarray, np.ndarray]:
    """The matrices that move a state on, and that observe it."""
    move = np.eye(state) * 0.95 + 0.02 * normal(state, state, dtype=np.float64)
    return move, normal(observed, state, dtype=np.float64)


def kalman(steps: int = 2000, state: int = 6, observed: int = 3) -> Program:
    """A filter in f64, with a Cholesky solve in each step."""
    move, sense = linear_system(state, observed)

    def step(belief: Any, y: Any) -> Any:
        mean, cov = move @ belief[0], move @ belief[1] @ move.T + 0.1 * jnp.eye(state)
        factor = jax.scipy.linalg.cho_factor(sense @ cov @ sense.T + jnp.eye(observed))
        gain = jax.scipy.linalg.cho_solve(factor, sense @ cov).T
        mean = mean + gain @ (y - sense @ mean)
        return (mean, cov - gain @ sense @ cov), mean

    def run(ys: Any) -> Any:
        return lax.scan(step, (jnp.zeros(state), jnp.eye(state)), ys)

    return run, (normal(steps, observed, dtype=np.float64),)


def arm(joints: int = 12) -> Program:
    """The tip of a chain of joints and its Jacobian, unrolled: one short call, as in a control loop."""
    axes = normal(joints, 3, dtype=np.float64)
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)

    def tip(angles: Any) -> Any:
        pose = jnp.eye(4)
        for (x, y, z), angle in zip(axes, angles, strict=True):
            cross = jnp.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
            turn = jnp.eye(3) + jnp.sin(angle) * cross + (1 - jnp.cos(angle)) * cross @ cross
            pose = pose @ jnp.eye(4).at[:3, :3].set(turn).at[2, 3].set(0.3)
        return pose[:3, 3]

    return lambda angles: (tip(angles), jax.jacfwd(tip)(angles)), (normal(joints, dtype=np.float64),)


def reservoirs(steps: int = 600, tanks: int = 24) -> Program:
    """The gradient through a scan whose carry is a dict of scalars."""

    def loss(rates: Any, rain: Any) -> Any:
        def step(levels: Any, inflow: Any) -> Any:
            updated = {}
            for k in range(tanks):
                outflow = jax.nn.sigmoid(rates[k]) * levels[k]
                updated[k], inflow = levels[k] + inflow - outflow, outflow
            return updated, inflow

        _, discharge = lax.scan(step, dict.fromkeys(range(tanks), jnp.float32(1)), rain)
        return jnp.mean((discharge - 0.5) ** 2)

    return jax.value_and_grad(loss), (normal(tanks), np.abs(normal(steps)))


def tridiagonal(rows: int = 100, systems: int = 5000) -> Program:
    """Many systems at once, by a forward and a reverse scan."""

    def solve(lower: Any, diagonal: Any, upper: Any, right: Any) -> Any:
        def eliminate(last: Any, row: Any) -> Any:
            pivot = row[1] - row[0] * last[0]
            scaled = row[2] / pivot, (row[3] - row[0] * last[1]) / pivot
            return scaled, scaled

        def substitute(after: Any, row: Any) -> Any:
            return (x := row[1] - row[0] * after), x

        zero = jnp.zeros((), right.dtype)
        _, scaled = lax.scan(eliminate, (zero, zero), (lower, diagonal, upper, right))
        return lax.scan(substitute, zero, scaled, reverse=True)[1]

    lower, diagonal, upper, right = (normal(systems, rows, seed=k) for k in range(4))
    return jax.vmap(solve), (lower / 4, 4 + np.abs(diagonal), upper / 4, right)


def adaptive_ode(span: int = 200) -> Program:
    """Van der Pol's oscillator by an embedded Runge-Kutta pair, which rejects steps."""

    def slope(y: Any) -> Any:
        return jnp.stack([y[1], 2 * (1 - y[0] ** 2) * y[1] - y[0]])

    def step(state: Any) -> Any:
        t, h, y = state
        h = jnp.minimum(h, span - t)
        a = slope(y)
        b = slope(y + h / 2 * a)
        c = slope(y + 3 * h / 4 * b)
        new = y + h * (2 * a + 3 * b + 4 * c) / 9
        error = jnp.linalg.norm(h * (-5 * a + 6 * b + 8 * c - 9 * slope(new)) / 72) / 1e-7
        t, y = lax.cond(error <= 1, lambda: (t + h, new), lambda: (t, y))
        return t, h * jnp.clip(0.9 * error ** (-1 / 3), 0.2, 5), y

    def run(y: Any) -> Any:
        return lax.while_loop(lambda state: state[0] < span, step, (0.0, 1e-3, y))[2]

    return run, (np.array([2.0, 0.0]),)


def sampler(draws: int = 300, points: int = 100, features: int = 8) -> Program:
    """Hamiltonian Monte Carlo on a logistic regression, with JAX's random numbers."""
    data = normal(points, features, dtype=np.float64)
    labels = np.sign(data[:, 0] + normal(points, dtype=np.float64))

    def energy(w: Any) -> Any:
        return jnp.sum(jax.nn.softplus(-labels * (data @ w))) + w @ w / 2

    def leapfrog(_: Any, state: Any) -> Any:
        w = state[0] + 0.02 * state[1]
        momentum = state[1] - 0.04 * jax.grad(energy)(w)
        return w + 0.02 * momentum, momentum

    def draw(w: Any, key: Any) -> Any:
        kick, judge = jax.random.split(key)
        momentum = jax.random.normal(kick, w.shape)
        new, left = lax.fori_loop(0, 10, leapfrog, (w, momentum))
        gain = energy(w) - energy(new) + (momentum @ momentum - left @ left) / 2
        w = jnp.where(jnp.log(jax.random.uniform(judge)) < gain, new, w)
        return w, w

    def run(seed: Any) -> Any:
        return lax.scan(draw, jnp.zeros(features), jax.random.split(jax.random.key(seed), draws))[1]

    return run, (np.uint32(7),)


def training(steps: int = 300, batch: int = 32, width: int = 32) -> Program:
    """A small perceptron trained with momentum, on rows gathered for each step."""
    sizes = [(8, width), (width, width), (width, 1)]
    layers = [{"w": normal(*size) / np.float32(size[0] ** 0.5), "b": np.zeros(size[1], np.float32)} for size in sizes]

    def loss(layers: Any, x: Any, y: Any) -> Any:
        for layer in layers[:-1]:
            x = jnp.tanh(x @ layer["w"] + layer["b"])
        return jnp.mean((x @ layers[-1]["w"] + layers[-1]["b"] - y) ** 2)

    def run(layers: Any, x: Any, y: Any, batches: Any) -> Any:
        def step(state: Any, rows: Any) -> Any:
            value, gradient = jax.value_and_grad(loss)(state[0], x[rows], y[rows])
            speed = jax.tree.map(lambda v, g: 0.9 * v + g, state[1], gradient)
            return (jax.tree.map(lambda p, v: p - 0.01 * v, state[0], speed), speed), value

        (trained, _), losses = lax.scan(step, (layers, jax.tree.map(jnp.zeros_like, layers)), batches)
        return trained, losses

    x = normal(1000, 8)
    batches = np.random.default_rng(0).integers(0, 1000, (steps, batch), np.int32)
    return run, (layers, x, np.sin(x[:, :1]) * x[:, 1:2], batches)


def viterbi(steps: int = 5000, states: int = 16) -> Program:
    """The likeliest path of a hidden Markov model: a scan of max and argmax, then one of lookups."""

    def run(moves: Any, scores: Any) -> Any:
        def forward(best: Any, score: Any) -> Any:
            options = best[:, None] + moves
            return options.max(0) + score, options.argmax(0)

        best, origins = lax.scan(forward, jnp.zeros(states, scores.dtype), scores)
        return lax.scan(lambda state, origin: (origin[state], state), best.argmax(), origins, reverse=True)[1]

    return run, (normal(states, states), normal(steps, states))


def planner(rounds: int = 5, samples: int = 256, horizon: int = 40) -> Program:
    """The cross-entropy method for a pendulum: batched rollouts, then a top-k of their costs."""

    def cost(torques: Any) -> Any:
        def step(state: Any, torque: Any) -> Any:
            speed = state[1] + 0.05 * (jnp.clip(torque, -2, 2) - 9.8 * jnp.sin(state[0]))
            return (state[0] + 0.05 * speed, speed), 1 + jnp.cos(state[0]) + 0.01 * speed**2

        return lax.scan(step, (jnp.float32(0.1), jnp.float32(0)), torques)[1].sum()

    def refine(plan: Any, noise: Any) -> Any:
        options = plan + noise
        gains, best = lax.top_k(-jax.vmap(cost)(options), samples // 8)
        return options[best].mean(0), gains[0]

    return lambda noise: lax.scan(refine, jnp.zeros(horizon, np.float32), noise), (normal(rounds, samples, horizon),)


def heat(side: int = 64, steps: int = 200) -> Program:
    """A periodic reaction-diffusion equation, with the diffusion done by FFT."""
    waves = np.fft.fftfreq(side)[:, None] ** 2 + np.fft.rfftfreq(side) ** 2
    decay = np.exp(-4 * waves).astype(np.float32)

    def step(_: Any, u: Any) -> Any:
        return jnp.fft.irfft2(jnp.fft.rfft2(u + 0.05 * (u - u**3)) * decay, u.shape)

    return lambda u: lax.fori_loop(0, steps, step, u), (normal(side, side) / 2,)


PROGRAMS: dict[str, Callable[..., Program]] = {
    program.__name__: program
    for program in (kalman, arm, reservoirs, tridiagonal, adaptive_ode, sampler, training, viterbi, planner, heat)
}
