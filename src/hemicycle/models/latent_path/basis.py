"""The functions of time from which paths are built."""

import numpy as np

from hemicycle.data.network import Network


class Basis:
    """A path is Σ_k coefficient[k] · term_k(time), and term 0 is the constant.

    The other terms are orthogonal over the periods, and term k has a root mean square of 1 / k
    there, so that one prior scale favours smooth paths. They are then centred on each node's
    own periods: its constant is its mean position, and a node seen once has nothing to move by.
    """

    def __init__(self, shape: str, terms: int, network: Network) -> None:
        self.is_spline, self.terms, times = shape == "spline", terms, network.times
        self.middle, self.reach = times.mean(), np.ptp(times) / 2 or 1.0
        self.knots = np.quantile((times - self.middle) / self.reach, np.linspace(0, 1, terms))
        triangle = np.linalg.qr(self._raw(times) / np.sqrt(len(times)), mode="r")
        self.mixing = np.linalg.inv(triangle) * np.sign(np.diag(triangle))
        self.mixing /= np.maximum(np.arange(terms), 1)
        shares = network.present / np.maximum(network.present.sum(axis=0), 1)
        self.centres = shares.T @ self._raw(times) @ self.mixing  # (node, term)
        self.centres[:, 0] = 0.0

    def at(self, times: np.ndarray) -> np.ndarray:
        """(time, node, term)"""
        return (self._raw(times) @ self.mixing)[:, None] - self.centres

    def slope_at(self, times: np.ndarray) -> np.ndarray:
        """(time, node, term): the derivative in time."""
        step = 1e-4 * self.reach
        return (self.at(times + step) - self.at(times - step)) / (2 * step)

    def _raw(self, times: np.ndarray) -> np.ndarray:
        u = ((times - self.middle) / self.reach)[:, None]
        if not self.is_spline:
            return u ** np.arange(self.terms)
        # Natural cubic splines, which go on as straight lines beyond the first and last periods.
        cubes = np.maximum(u - self.knots, 0) ** 3
        divided = (cubes[:, :-1] - cubes[:, -1:]) / (self.knots[-1] - self.knots[:-1])
        return np.hstack([u**0, u, divided[:, :-1] - divided[:, -1:]])
