"""The equations of Saad and Solla (1995) in closed form: committees of erf(z/√2), with readouts of 1."""

import numpy as np
from scipy.integrate import solve_ivp


def covariance(m, q):
    """Of the neurons' fields and then the indices, with the sign of each in f − g."""
    width, indices = m.shape
    return np.block([[q, m], [m.T, np.eye(indices)]]), np.r_[np.ones(width), -np.ones(indices)]


def risk(m, q):
    c, signs = covariance(m, q)
    scale = np.sqrt(1 + np.diag(c))
    return signs @ np.arcsin(c / np.outer(scale, scale)) @ signs / np.pi


def drift(m, q, eta):
    c, signs = covariance(m, q)
    width, every = len(m), np.arange(len(c))

    # E[σ′(h₁)·h₂·σ(h₃)].
    one, two, three = np.ix_(every[:width], every, every)
    determinant = (1 + c[one, one]) * (1 + c[three, three]) - c[one, three] ** 2
    triple = 2 / np.pi * (c[two, three] - c[one, two] * c[one, three] / (1 + c[one, one])) / np.sqrt(determinant)
    pull = -eta * triple @ signs

    # E[σ′(h₁)·σ′(h₂)·σ(h₃)·σ(h₄)]. The two slopes tilt the Gaussian law of the others.
    jitter = np.zeros((width, width))
    for pair in np.ndindex(width, width):
        inner, across = np.eye(2) + c[np.ix_(pair, pair)], c[:, pair]
        tilted = c - across @ np.linalg.solve(inner, across.T)
        scale = np.sqrt(1 + np.diag(tilted))
        jitter[pair] = signs @ np.arcsin(tilted / np.outer(scale, scale)) @ signs / np.sqrt(np.linalg.det(inner))
    return pull[:, width:], pull[:, :width] + pull[:, :width].T + (2 * eta / np.pi) ** 2 * jitter


def path(indices, width, eta, overlap, times):
    """M and Q at each time, from unit neurons of which the j-th leans to the index j mod k."""
    m = overlap * np.eye(indices)[np.arange(width) % indices]
    q = m @ m.T + (1 - overlap**2) * np.eye(width)

    def unpack(state):
        return state[: m.size].reshape(m.shape), state[m.size :].reshape(q.shape)

    def velocity(_, state):
        return np.concatenate([part.ravel() for part in drift(*unpack(state), eta)])

    solution = solve_ivp(velocity, (0, times[-1]), np.r_[m.ravel(), q.ravel()], t_eval=times, rtol=1e-9, atol=1e-12)
    return [unpack(state) for state in solution.y.T]
