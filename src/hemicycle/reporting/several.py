"""What the pages that sum up several fits share. An unconverged fit supports no verdict."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from hemicycle.data.network import Network
from hemicycle.data.wording import counted, listed
from hemicycle.reporting import sampled
from hemicycle.reporting.content import Block, Check, Content, Digest, Section
from hemicycle.reporting.data import data_check, network_line


def digest_of(
    title: str,
    network: Network,
    converged: pd.Series,
    *,
    verdict: Callable[[], list[str]],
    overview: pd.DataFrame,
    blocks: Sequence[Block],
    methods: Sequence[str],
    references: Sequence[str],
    tables: Mapping[str, pd.DataFrame],
    failures_left_out: bool = False,
) -> Digest:
    """The page of the fits whose names index `converged`.

    `verdict` speaks only if all have, or if those that have not are left out of it.
    """
    failed = converged.index[~converged]
    state = f"All {counted(len(converged), 'fit')} converged."
    if len(failed):
        state = (
            f"{len(failed)} of the {counted(len(converged), 'fit')} "
            f"{'has' if len(failed) == 1 else 'have'} not converged: {listed(failed, 4)}."
        )
    withheld = len(failed) > 0 and not failures_left_out
    remedy = "There is therefore no verdict. Sample for longer, with --max-draws or --draws."
    finding = [state, remedy] if withheld else verdict()
    content = Content(
        title=title,
        subtitle=network_line(network),
        notice=sampled.PROVISIONAL if withheld else "",
        checks=[Check("Convergence", state, not len(failed)), data_check(network.notes)],
        sections=[Section("Results", blocks)],
        methods=[*methods, sampled.CONVERGENCE_METHOD],
        references=[*references, sampled.CONVERGENCE_REFERENCE],
        tables=tables,
    )
    return Digest(content, finding, overview)
