"""`Spectrum`: where everyone stands, by votes or by followers."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from numbers import Real

from hemicycle.data.network import Network
from hemicycle.data.votes import Votes
from hemicycle.engine.compilation import announcing_compilation
from hemicycle.errors import ModelError
from hemicycle.inference.settings import one_of, whole_number
from hemicycle.models.spectrum.fitting import fit_tree
from hemicycle.models.spectrum.result import SpectrumResult
from hemicycle.progress import Progress, silent
from hemicycle.tasks import resolve_seed, workers

_CHOICES = {
    "method": ("ideal_points", "scaling"),
    "dissimilarity": ("kulczynski", "jaccard"),
    "part_term": ("place", "drop"),
    "null": ("hypergeometric", "multinomial"),
}
_LEAST = {"dimensions": 1, "min_votes": 1, "min_follows": 1, "min_followers": 1, "draws": 40}
_PUBLISHED = {
    "method": "scaling",
    "part_term": "drop",
    "common_members": True,
    "null": "multinomial",
}


@dataclass(frozen=True, kw_only=True)
class Spectrum:
    """Where does everyone stand, and does online match offline?

    After Lee, Hahn, Yook and Park, "Quantifying discrepancies in opinion spectra from online and
    offline networks".

    Parameters
    ----------
    dimensions
        How many axes to find.
    method
        For votes: "ideal_points", a logistic model of yeas and nays, or the paper's "scaling" of
        nay votes. Followers are always scaled.
    dissimilarity
        Between two sets of nays or of followers: "kulczynski" or "jaccard".
    part_term
        "place" or "drop" the members who were not seated for every vote.
    common_members
        Given votes and follows, use only the members who are in both.
    min_minority
        For ideal points, the least share of the votes cast that the losing side must have.
    min_votes
        For ideal points, the yeas and nays that a member needs. By default 20, or half of the
        contested votes if that is less.
    min_follows, min_followers
        The accounts that a follower must follow, and the such followers that an account needs.
    null
        How a follower without a side would choose: "hypergeometric" never picks an account
        twice, and the paper's "multinomial" may.
    scale_followers
        Also scale the followers directly, besides averaging whom they follow.
    against
        Numeric columns of the nodes table to compare with. By default `nominate_dim1`, if there.
    left
        The group or member to put on the left.
    draws
        Bootstrap replicates or posterior draws behind each interval.
    as_published
        Short for `method="scaling", part_term="drop", common_members=True, null="multinomial"`.

    Examples
    --------
    >>> votes = hemicycle.read_votes("S111_votes.csv", nodes="S111_members.csv")  # doctest: +SKIP
    >>> Spectrum().fit(votes, seed=1).positions()  # doctest: +SKIP
    """

    dimensions: int = 1
    method: str = "ideal_points"
    dissimilarity: str = "kulczynski"
    part_term: str = "place"
    common_members: bool = False
    min_minority: float = 0.025
    min_votes: int | None = None
    min_follows: int = 2
    min_followers: int = 1
    null: str = "hypergeometric"
    scale_followers: bool = True
    against: Sequence[str] = ()
    left: str | None = None
    draws: int = 1000
    as_published: bool = False

    def __post_init__(self) -> None:
        settled: dict[str, object] = {
            name: one_of(name, getattr(self, name), choices) for name, choices in _CHOICES.items()
        }
        for name, least in _LEAST.items():
            if (value := getattr(self, name)) is not None or name != "min_votes":
                settled[name] = whole_number(name, value, least)
        if not isinstance(self.min_minority, Real) or not 0 <= self.min_minority <= 0.5:
            raise ModelError(f"min_minority is a share from 0 to 0.5, not {self.min_minority!r}.")
        scores = [self.against] if isinstance(self.against, str) else self.against
        settled["against"] = tuple(dict.fromkeys(scores))
        settled["min_minority"] = float(self.min_minority)
        settled["left"] = None if self.left is None else str(self.left)
        for name, value in (settled | (_PUBLISHED if self.as_published else {})).items():
            object.__setattr__(self, name, value)

    def fit(
        self,
        *data: Votes | Network,
        seed: int | None = None,
        executor: Executor | None = None,
        progress: Progress = silent,
    ) -> SpectrumResult:
        """Place the members by their votes, by their followers, or by both and compare the two.

        Parameters
        ----------
        data
            What `read_votes` gives, what `read_follows` gives, or one of each.
        seed
            The same seed gives the same intervals. Positions do not depend on it.
        executor
            Where resamples run. The default is a thread for each core.
        """
        votes = [part for part in data if isinstance(part, Votes)]
        follows = [part for part in data if isinstance(part, Network) and part.bipartite]
        if not data or len(votes) > 1 or len(follows) > 1 or len(votes + follows) < len(data):
            raise ModelError(
                "fit takes the votes from read_votes, the followers from read_follows, or one of "
                "each. For a network of one mode, see LatentPath."
            )
        with announcing_compilation(progress), workers(executor) as pool:
            given = (next(iter(votes), None), next(iter(follows), None))
            return SpectrumResult(fit_tree(self, *given, resolve_seed(seed), pool, progress))
