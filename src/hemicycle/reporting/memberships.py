"""What a report says about party switching, from the memberships alone."""

from collections.abc import Mapping
from datetime import date

import pandas as pd

from hemicycle.data import switching
from hemicycle.data.network import Network
from hemicycle.data.wording import counted
from hemicycle.plot import memberships as figures
from hemicycle.plot.affiliations import affiliations
from hemicycle.reporting.content import Block, Chart, Section, Table

_MOST_UNFOLDED_PERIODS = 16


def switching_tables(network: Network) -> dict[str, pd.DataFrame]:
    """The descriptions of dated memberships, by their files' stems."""
    return {
        "switching": switching.switching_by_period(network),
        "switches": switching.switches(network),
        "switches_by_day": switching.switches_by_day(network),
        "flows": switching.flows(network),
    }


def switching_section(
    network: Network, tables: Mapping[str, pd.DataFrame], events: Mapping[str | date, str]
) -> Section:
    """Switches by period and by day, the affiliation network, and the party system."""
    moves, members = tables["switches"], int(network.is_actor.sum())
    switchers = moves["node"].nunique()
    text = (
        f"Of {counted(members, 'member')}, {switchers:,} ({switchers / members:.1%}) changed "
        f"party, in {counted(len(moves), 'move')}. Moves to and from no affiliation count. So does "
        "a party's change of name, unless an alias table joins the names. No model enters this "
        "section."
    )
    by_period = (
        "Parties, members and switches by period. A switch belongs to the period of its first day "
        "in the new party, and the most switches are those of one member."
    )
    by_day = "Changes of party by day." + " Dashed lines are the events given." * bool(events)
    layout = (
        "Members (dots) and their parties (rings), of which the largest are named. Dark lines are "
        "those of members with several parties in the panel. Every node keeps its place from "
        "panel to panel; distances in this layout support no inference."
    )
    blocks: list[Block] = [
        text,
        Table(tables["switching"], by_period, len(network.periods) > _MOST_UNFOLDED_PERIODS),
        Chart("switches", figures.switches(network, events), by_day),
    ]
    if network.groups:
        blocks.append(Chart("affiliations", affiliations(network), layout))
    if network.groups and len(network.periods) > 1:
        effective = (
            "The effective number of parties is one over the sum of squared shares of members, "
            "each of whom counts for the party held longest in the period."
        )
        flows = (
            "Members by the party held longest in each period. Strong ribbons change party and "
            "faint ones stay. Those who enter or leave have no ribbon."
        )
        blocks += [
            Chart("effective_parties", figures.effective_parties(network), effective),
            Chart("flows", figures.flows(network), flows),
        ]
    return Section("Party switching", blocks)
