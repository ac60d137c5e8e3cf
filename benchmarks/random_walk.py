"""The random-walk latent space model beside dynetlsm, on a network with a tenth of it hidden.

dynetlsm needs an old NumPy, and so an environment of its own:

    python3.8 -m venv old
    old/bin/pip install "numpy<1.20" "scipy<1.6" "cython<3" "scikit-learn<0.23" wheel
    old/bin/pip install pandas networkx matplotlib seaborn statsmodels tqdm arviz==0.10.0
    old/bin/pip install --no-build-isolation dynetlsm
    # Its package leaves three C files unbuilt. In its folder under site-packages, for each NAME:
    cc -O3 -shared -fPIC -I PYTHON_HEADERS -I NUMPY_HEADERS NAME_fast.c -o NAME_fast.so
    python benchmarks/random_walk.py old/bin/python
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from peers import Timing, print_ratio, time_hemicycle, use_one_core
from scipy.special import expit

import hemicycle as hc
from hemicycle.models.latent.assessment import area_under_curve
from hemicycle.models.latent.holdout import hide_ties, score_hidden
from hemicycle.tasks import random_stream

# At its defaults: 5,000 iterations of warm-up, and 5,000 kept. Its imputer means to start hidden
# ties at the commonest value but leaves them NaN, which wrecks the fit, so that is done for it.
PEER = """
import sys, time, numpy as np
from dynetlsm import DynamicNetworkLSM, imputer
imputer.SimpleNetworkImputer.transform = lambda self, ties: np.nan_to_num(ties)
ties = np.load(sys.argv[1])
began = time.process_time()
fit = DynamicNetworkLSM(random_state=1).fit(ties)
seconds = time.process_time() - began
np.savez(sys.argv[2], seconds=seconds, alpha=fit.intercepts_[5000:, 0], z=fit.Xs_[5000::25])
"""


def main(python):
    use_one_core()
    # The peer fixes tau and sigma, so it is given their true values. Hemicycle estimates them.
    truth = {"delta": 0.0, "tau": 2**0.5, "sigma": 0.1**0.5}
    whole = hc.simulate_clsna(nodes=60, periods=8, forces="none", parameters=truth, seed=1).network
    network = hide_ties(whole, 0.1, random_stream(1))
    ties, hidden = (np.array([m.toarray() for m in by]) for by in (whole.ties, network.unobserved))
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "ties.npy"), Path(folder, "draws.npz")
        np.save(paths[0], np.where(hidden, np.nan, ties))
        subprocess.run([python, "-c", PEER, *paths], check=True, capture_output=True)
        peer = dict(np.load(paths[1]))
    t, i, j = np.nonzero(np.triu(hidden))
    distances = np.linalg.norm(peer["z"][:, t, i] - peer["z"][:, t, j], axis=2)
    peer_auc = area_under_curve(
        ties[t, i, j] > 0, expit(peer["alpha"][::25, None] - distances).mean(0)
    )

    model = hc.CLSNA(forces="none", persistence=False)
    ours, _ = time_hemicycle(model, network, 500, 2000, seed=1)
    theirs = Timing({"alpha": peer["alpha"]}, 0.0, float(peer["seconds"]))
    print_ratio("60 x 8, least over all parameters", "dynetlsm", [ours], [theirs], True)
    shared = ours._replace(draws={"alpha": ours.draws["alpha"]})
    print_ratio("60 x 8, alpha, which both sample", "dynetlsm", [shared], [theirs], True)
    auc = score_hidden(model.fit(network, seed=1), whole).auc
    print(f"held-out AUC: Hemicycle {auc:.4f}, dynetlsm {peer_auc:.4f}")


if __name__ == "__main__":
    main(sys.argv[1])
