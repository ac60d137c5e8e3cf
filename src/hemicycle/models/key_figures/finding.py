"""The key figures and their regimes in plain words."""

from typing import TYPE_CHECKING

from hemicycle.data.wording import counted
from hemicycle.inference.sentences import in_series

if TYPE_CHECKING:
    from hemicycle.models.key_figures.result import KeyFiguresResult

_MOST_DESCRIBED = 8


def finding(result: "KeyFiguresResult") -> list[str]:
    if not result.has_regimes:
        return [_figures(result), result.run["obstacle"]]
    regimes = result.regimes().head(_MOST_DESCRIBED).to_dict("records")
    verdict = result.fit.finding()[0]
    periods = result.periods()
    if thin := int(periods["regime"].isna().sum()):
        verdict += f" {thin} of the {len(periods)} periods had too little news to be used."
    if len(regimes) == 1 and not regimes[0]["structure"]:
        verdict += (
            " No block structure holds throughout either, so a small change could have gone unseen."
        )
    described = [_regime(result, row) for row in regimes] if len(regimes) > 1 else []
    return [_figures(result), verdict, *described]


def _figures(result: "KeyFiguresResult") -> str:
    people, figures, periods = result.people(), result.summary(), result.periods()
    corpus = counted(int(periods["articles"].sum()), "article")
    if people.empty:
        return f"Nobody was found in {corpus}."
    top = (figures if len(figures) else people).head(3)
    leading = [f"{row.name} ({counted(row.articles, 'article')})" for row in top.itertuples()]
    return (
        f"Of {len(people):,} {'person' if len(people) == 1 else 'people'} named in {corpus}, "
        f"{len(figures) or 'none'} {'is a key figure' if len(figures) < 2 else 'are key figures'}. "
        f"Most often named{' of these' * bool(people['dropped'].any())}: {in_series(leading)}."
    )


def _regime(result: "KeyFiguresResult", regime: dict) -> str:
    figures, pairs = (
        table[table["regime"] == regime["regime"]]
        for table in (result.regime_figures(), result.regime_pairs())
    )
    text = (
        f"Regime {regime['regime']} ({regime['start']} to {regime['end']}) was led by "
        f"{in_series(figures['name'].head(3).tolist())}."
    )
    rise = pairs["share"] - pairs["share_elsewhere"]
    if len(pairs) and rise.max() > 0:
        pair = pairs.loc[rise.idxmax()]
        text += (
            f" {pair['source']} and {pair['target']} were named together in {pair['share']:.1%} of "
            f"its articles, against {pair['share_elsewhere']:.1%} at other times."
        )
    return text
