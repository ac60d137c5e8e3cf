"""How the modes of the congress posterior differ, and which conclusions depend on them.

python benchmarks/modes.py
"""

import numpy as np

import hemicycle as hc

CHAINS = 16
SAME = 0.7  # a correlation of sides above which two chains have a year in one arrangement


def sides(fit):
    """(chain, period, node): mean side of the line between the parties, from −1 to 1.

    A member with no ties has no side.
    """
    network, positions = fit.network, fit.latent["position"].values
    points = positions[..., 0] + 1j * positions[..., 1]
    degrees = np.array([ties.count_nonzero(axis=1) for ties in network.ties])
    one, other = (
        (points * weights).sum(axis=-1, keepdims=True) / weights.sum(axis=-1, keepdims=True)
        for weights in (degrees**2 * (network.membership == group) for group in range(2))
    )
    heights = ((points - one) * np.exp(-1j * np.angle(other - one))).imag
    side = np.tanh(heights / 2) * (degrees > 0)
    # Mirroring all the years at once changes nothing, so each draw follows its chain's first.
    agreement = np.sign((side * side[:, :1]).sum(axis=(2, 3), keepdims=True))
    return (side * agreement).mean(axis=1)


def arrangements(fit):
    mean_sides = sides(fit)
    mean_sides /= np.linalg.norm(mean_sides, axis=2, keepdims=True)
    likeness = np.einsum("atn,btn->tab", mean_sides, mean_sides)
    for t, period in enumerate(fit.network.periods[1:], 1):
        alike = np.abs(likeness[t]) > SAME
        both = alike & (np.abs(likeness[t - 1]) > SAME)
        typical = both.sum(axis=1).argmax()
        hands = np.sign(likeness[t] * likeness[t - 1])[typical, both[typical]]
        print(
            f"{period.label}: {alike.sum(axis=1).max()} of {CHAINS} chains share an arrangement; "
            f"{len(hands)} also share the year before's, and lay this one on it "
            f"{np.sum(hands > 0)} one way and {np.sum(hands < 0)} mirrored"
        )


def main():
    fit = hc.CLSNA().fit(hc.example("congress-hashtags"), seed=3, chains=CHAINS)
    spread = [draws.mean(axis=1).std(ddof=1) / draws.std() for draws in fit.draws().values()]
    print(fit.summary().assign(between_chains=spread).round(3).to_string(index=False))
    print(fit.contrasts().filter(regex="statement|probability").round(3).to_string(index=False))
    arrangements(fit)


if __name__ == "__main__":
    main()
