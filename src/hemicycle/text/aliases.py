"""The user's last word on who is who."""

from collections.abc import Mapping

from hemicycle.data.groups import follow_chains

# In the `to` column: a bare name that each article settles for itself, and one who is no person.
BY_ARTICLE = "(by article)"
NOBODY = ""


def overruled(merged: Mapping[str, str], aliases: Mapping[str, str]) -> dict[str, str]:
    """Each form's person once the aliases are applied.

    Aliases chain, so one that renames or removes a person takes all of that person's forms along.
    """
    decided = {form: to for form, to in aliases.items() if to != BY_ARTICLE}
    # A name that the user points to is a person, whoever it had been merged with.
    return follow_chains({**merged, **{to: to for to in decided.values()}, **decided})
