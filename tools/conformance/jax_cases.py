"""Programs as the users of Optax, BlackJAX and Diffrax write them. Each takes the `jit` to use, and gives a pytree."""

from collections.abc import Callable
from typing import Any

import blackjax
import diffrax
import jax
import jax.numpy as jnp
import numpy as np
import optax

Jit = Callable[[Callable[..., Any]], Callable[..., Any]]

FEATURES = np.random.default_rng(0).standard_normal((64, 4))
LABELS = (FEATURES[:, 0] + FEATURES[:, 1] * FEATURES[:, 2] > 0).astype(np.int32)


def optax_adamw(jit: Jit) -> Any:
    """A loop in Python around a compiled step, whose results are its next arguments."""
    schedule = optax.warmup_cosine_decay_schedule(0, 0.05, 5, 40)
    optimizer = optax.chain(optax.clip_by_global_norm(1), optax.adamw(schedule))

    def loss(weights: Any, x: Any, labels: Any) -> Any:
        logits = jax.nn.gelu(x @ weights["hidden"] + weights["bias"]) @ weights["out"]
        return optax.softmax_cross_entropy_with_integer_labels(logits, labels).mean()

    @jit
    def step(weights: Any, state: Any, x: Any, labels: Any) -> Any:
        value, gradient = jax.value_and_grad(loss)(weights, x, labels)
        updates, state = optimizer.update(gradient, state, weights)
        return optax.apply_updates(weights, updates), state, value

    draw = np.random.default_rng(1).standard_normal
    weights = {"hidden": draw((4, 16)) / 2, "bias": np.zeros(16), "out": draw((16, 2)) / 4}
    state, losses = optimizer.init(weights), []
    for rows in np.arange(40 * 16).reshape(40, 16) % len(LABELS):
        weights, state, value = step(weights, state, FEATURES[rows], LABELS[rows])
        losses.append(value)
    return weights, state, losses


def optax_lbfgs(jit: Jit) -> Any:
    """Rosenbrock's function, with a line search in each step of a scan."""
    optimizer = optax.lbfgs()

    def height(x: Any) -> Any:
        return jnp.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)

    def step(carry: Any, _: None) -> Any:
        x, state = carry
        value, gradient = optax.value_and_grad_from_state(height)(x, state=state)
        updates, state = optimizer.update(gradient, state, x, value=value, grad=gradient, value_fn=height)
        x = optax.apply_updates(x, updates)
        return (x, state), (x, value)

    return jit(lambda x: jax.lax.scan(step, (x, optimizer.init(x)), length=20)[1])(np.zeros(4))


def log_posterior(position: Any) -> Any:
    """Of a logistic regression."""
    margins = (2 * LABELS - 1) * (FEATURES @ position["weights"] + position["bias"])
    prior = sum(jax.scipy.stats.norm.logpdf(leaf).sum() for leaf in jax.tree.leaves(position))
    return jax.nn.log_sigmoid(margins).sum() + prior


def sample(sampler: Any, key: Any, draws: int) -> Any:
    def step(state: Any, key: Any) -> Any:
        state, info = sampler.step(key, state)
        return state, (state.position, info.acceptance_rate, info.num_integration_steps)

    start = sampler.init({"weights": jnp.zeros(4), "bias": 0.0})
    return jax.lax.scan(step, start, jax.random.split(key, draws))[1]


def blackjax_hmc(jit: Jit) -> Any:
    sampler = blackjax.hmc(log_posterior, 0.1, jnp.eye(5), num_integration_steps=8)
    return jit(lambda key: sample(sampler, key, 50))(jax.random.key(0))


def blackjax_nuts(jit: Jit) -> Any:
    sampler = blackjax.nuts(log_posterior, 0.1, jnp.ones(5))
    return jit(lambda key: sample(sampler, key, 50))(jax.random.key(0))


def blackjax_chains(jit: Jit) -> Any:
    """Four chains of NUTS under vmap, whose trees differ in depth."""
    sampler = blackjax.nuts(log_posterior, 0.1, jnp.ones(5))
    return jit(jax.vmap(lambda key: sample(sampler, key, 20)))(jax.random.split(jax.random.key(0), 4))


def blackjax_warmup(jit: Jit) -> Any:
    """Stan's adaptation of the step and the mass matrix. It is short, since the adaptation amplifies rounding."""
    warmup = blackjax.window_adaptation(blackjax.nuts, log_posterior)
    start = {"weights": np.zeros(4), "bias": 0.0}
    return jit(lambda key: warmup.run(key, start, num_steps=25)[0])(jax.random.key(0))


def hunt(rates: Any, solver: Any) -> Any:
    """Lotka and Volterra's equations."""

    def slope(t: Any, y: Any, rates: Any) -> Any:
        prey, predators = y
        return jnp.stack([prey * (rates[0] - rates[1] * predators), predators * (rates[2] * prey - rates[3])])

    return diffrax.diffeqsolve(
        diffrax.ODETerm(slope),
        solver,
        t0=0,
        t1=10,
        dt0=None,
        y0=jnp.array([10.0, 5.0]),
        args=rates,
        saveat=diffrax.SaveAt(ts=jnp.linspace(0, 10, 21)),
        stepsize_controller=diffrax.PIDController(rtol=1e-6, atol=1e-8),
    )


RATES = np.array([1.1, 0.4, 0.1, 0.4])


def diffrax_tsit5(jit: Jit) -> Any:
    """Gives the whole solution, with its counts of accepted and rejected steps."""
    return jit(lambda rates: hunt(rates, diffrax.Tsit5()))(RATES)


def diffrax_implicit(jit: Jit) -> Any:
    """Each stage runs Newton's method, with an LU solve."""
    return jit(lambda rates: hunt(rates, diffrax.Kvaerno5()).ys)(RATES)


def diffrax_gradient(jit: Jit) -> Any:
    """Back through the solver, with checkpoints."""
    return jit(jax.value_and_grad(lambda rates: hunt(rates, diffrax.Dopri5()).ys.mean()))(RATES)


def diffrax_sde(jit: Jit) -> Any:
    """Paths of an Ornstein-Uhlenbeck process."""

    def path(key: Any) -> Any:
        noise = diffrax.ControlTerm(lambda t, y, _: 0.3, diffrax.VirtualBrownianTree(0, 1, 1e-3, (), key))
        terms = diffrax.MultiTerm(diffrax.ODETerm(lambda t, y, _: -y), noise)
        return diffrax.diffeqsolve(terms, diffrax.Heun(), 0, 1, 0.05, 1.0).ys

    return jit(jax.vmap(path))(jax.random.split(jax.random.key(0), 8))


CASES: dict[str, Callable[[Jit], Any]] = {
    name: case for name, case in globals().items() if name.startswith(("optax_", "blackjax_", "diffrax_"))
}
