"""The key figures of a corpus, their network and its regimes."""

from functools import cached_property

import pandas as pd

from hemicycle.data.network import Network
from hemicycle.errors import ModelError
from hemicycle.inference.result import Result
from hemicycle.inference.stored_tables import stored_table, table_names
from hemicycle.models.hmtm.result import HMTMResult
from hemicycle.models.key_figures.finding import finding


class KeyFiguresResult(Result):
    """Who is named, with whom, and when that changed. It holds no article's text."""

    kind = "key_figures"

    @cached_property
    def network(self) -> Network:
        """For each period, the number of articles that name both of each pair of key figures."""
        if not self.has_network:
            raise ModelError(f"There is no network. {self.run['obstacle']}")
        return Network.from_datatree(self.tree.children["network"])

    @cached_property
    def fit(self) -> HMTMResult:
        """The model of regimes, with its maps, blocks and diagnostics."""
        if not self.has_regimes:
            raise ModelError(self.run["obstacle"])
        return HMTMResult(self.tree.children["fit"].copy(inherit=False))

    @property
    def has_network(self) -> bool:
        """Whether there were at least two key figures."""
        return "network" in self.tree.children

    @property
    def has_regimes(self) -> bool:
        """Whether there were figures and periods enough to seek regimes."""
        return "fit" in self.tree.children

    def finding(self) -> list[str]:
        return finding(self)

    def notes(self) -> list[str]:
        """Plain sentences that count whatever was dropped or left out."""
        return list(self.run["notes"])

    def summary(self) -> pd.DataFrame:
        """The key figures, those in most articles first."""
        people = self.people()
        columns = ["name", "articles", "mentions", "periods"]
        return people.loc[people["selected"], columns].reset_index(drop=True)

    def people(self) -> pd.DataFrame:
        """Everyone who was found, and whether he or she was `selected` or `dropped`."""
        return self._table("people")

    def aliases(self) -> pd.DataFrame:
        """Each written form and its person. Edit `to`, and give the table back as `aliases`."""
        return self._table("aliases")

    def dropped(self) -> pd.DataFrame:
        """How many articles were dropped for each reason."""
        return self._table("dropped")

    def periods(self) -> pd.DataFrame:
        """Each period's dates, articles and regime, which is missing if the period was thin."""
        table = self._table("periods")
        return table.assign(regime=table["regime"].astype("Int64").replace(0, pd.NA))

    def coverage(self) -> pd.DataFrame:
        """Articles by period and outlet."""
        return self._table("coverage")

    def centrality(self) -> pd.DataFrame:
        """By period and key figure: articles, degree, weighted degree and betweenness."""
        return self._table("centrality")

    def breaks(self) -> pd.DataFrame:
        """The probability that each period begins a new regime, and whether it was `selected`."""
        if self.has_regimes:
            return self.fit.breaks()
        return pd.DataFrame({"time": [], "probability": [], "selected": []}).astype(
            {"time": "str", "selected": bool}
        )

    def regimes(self) -> pd.DataFrame:
        """A row a regime: its periods, dates, blocks and most distinctive ties."""
        return self.fit.regimes()

    def regime_figures(self) -> pd.DataFrame:
        """Each regime's leading figures, with their share of its articles and of the others'."""
        return self._table("regime_figures")

    def regime_pairs(self) -> pd.DataFrame:
        """Each regime's leading pairs, with their share of its articles and of the others'."""
        return self._table("regime_pairs")

    def regime_headlines(self) -> pd.DataFrame:
        """For each regime, headlines of articles on the pairs that rose most in it."""
        return self._table("regime_headlines")

    def built_networks(self) -> dict[str, Network]:
        return {"network": self.network} if self.has_network else {}

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = self.fit.tables() if self.has_regimes else {"breaks": self.breaks()}
        if self.has_regimes:
            tables["regime_periods"] = tables.pop("periods")
        if self.has_network:
            tables |= {"edges": self.network.edge_table(), "nodes": self.network.node_table()}
        made = {name: self._table(name) for name in sorted(table_names(self.tree))}
        return tables | made | {"periods": self.periods()}

    def _table(self, name: str) -> pd.DataFrame:
        if name not in table_names(self.tree):
            raise ModelError(self.run["obstacle"])
        return stored_table(self.tree, name)
