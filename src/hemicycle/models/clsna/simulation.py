"""Networks drawn from CLSNA, for learning, planning a study and testing."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hemicycle.data.wording import natural_sorted, with_near_matches
from hemicycle.engine.families import Family
from hemicycle.errors import ModelError
from hemicycle.models.clsna.attractors import expected_positions, force_names, origins
from hemicycle.models.latent.simulation import Simulation, TieMaker, TieSettings, split_into_groups
from hemicycle.tasks import random_stream, resolve_seed

# alpha, delta, the first and the last group's attraction, and the force between groups: the
# two settings of Zhu and colleagues' simulation study.
SETTINGS = {"polarization": (1.0, 3.0, 0.7, 0.2, -0.5), "flocking": (1.0, 2.0, 0.3, 0.2, 0.5)}


def simulate_clsna(
    setting: str = "polarization",
    *,
    nodes: int = 100,
    periods: int = 10,
    seed: int | None = None,
    groups: Mapping[str, float] | None = None,
    dimensions: int = 2,
    forces: str = "shared",
    parameters: Mapping[str, float] | None = None,
    changes: Mapping[int, Mapping[str, float]] | None = None,
    switching: float = 0.0,
    **ties: Any,
) -> Simulation:
    """Draw a network whose periods are labelled 1, 2, and so on.

    Parameters
    ----------
    setting
        "polarization" (groups repel) or "flocking" (they attract). For ties that are not binary,
        `delta` is a tenth of the setting's.
    groups
        Each group's share of the nodes; by default two equal groups, A and B.
    parameters
        Values that replace the setting's, by their names in a summary: `{"sigma": 0.5,
        "gamma_within[A]": 0.4}`.
    changes
        For each period at which parameters change, their new values.
    switching
        The chance in each period that a member moves to a group drawn at random.
    ties
        `family`, `directed`, `turnover` and the other fields of `TieSettings`.
    """
    if setting not in SETTINGS:
        raise ModelError(f"There is no setting {setting!r}. Choose {' or '.join(SETTINGS)}.")
    seed, shares = resolve_seed(seed), groups or {"A": 0.5, "B": 0.5}
    rng, names = random_stream(seed), tuple(natural_sorted(shares))
    maker = TieMaker(TieSettings(**ties), nodes, periods, rng)
    force_list = [force.name for force in force_names(names, forces)]
    alpha, delta, strongest, weakest, between = SETTINGS[setting]
    if maker.family is not Family.bernoulli:
        delta /= 10  # above 1, unbounded ties feed on themselves and explode
    strengths = [*np.linspace(strongest, weakest, len(names)), *[between] * len(force_list)]
    truth = {"alpha": alpha, "delta": delta} | dict(zip(force_list, strengths, strict=False))
    truth |= {"tau": 1.0, "sigma": 1.0} | ({"tau_entry": 1.5} if maker.settings.turnover else {})
    now = truth = _updated(truth, parameters or {})

    membership = np.tile(split_into_groups(nodes, [shares[name] for name in names]), (periods, 1))
    positions = rng.standard_normal((periods, nodes, dimensions))
    positions[0] *= truth["tau"]
    for t in range(periods):
        now = _updated(now, (changes or {}).get(t + 1, {}))
        if t:
            moves = rng.random(nodes) < switching
            membership[t] = np.where(moves, rng.integers(len(names), size=nodes), membership[t - 1])
            stays, strength = maker.present[t - 1], np.array([now[name] for name in force_list])
            drifted = expected_positions(
                positions[t - 1],
                maker.ties[-1],
                membership[t - 1],
                strength,
                len(names),
                forces,
                maker.family,
            )
            entered = origins(stays, stays, membership[t - 1], membership[t]) @ positions[t - 1]
            positions[t] *= np.where(stays, now["sigma"], now.get("tau_entry", 0.0))[:, None]
            positions[t] += np.where(stays[:, None], drifted, entered)
        maker.draw(positions[t], now["alpha"], now["delta"])
    positions[~maker.present] = np.nan
    truth |= maker.truth()
    record = {"model": "clsna", "seed": seed, "truth": truth, "changes": changes or {}}
    return Simulation(maker.network(names, membership, record), truth, positions)


def _updated(values: Mapping[str, float], updates: Mapping[str, float]) -> dict[str, float]:
    if unknown := [name for name in updates if name not in values]:
        raise ModelError(
            f"The simulator has no parameter {with_near_matches(unknown, values)}. It has "
            f"{', '.join(values)}."
        )
    return {name: float(value) for name, value in {**values, **updates}.items()}
