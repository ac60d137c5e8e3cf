"""The user's last word on who is who."""

from collections.abc import Mapping

from hemicycle.data.wording import listed
from hemicycle.errors import InputError

# In the `to` column: a bare name that each article settles for itself, and one who is no person.
BY_ARTICLE = "(by article)"
NOBODY = ""


def overruled(merged: Mapping[str, str], aliases: Mapping[str, str]) -> dict[str, str]:
    """Each form's person once the aliases are applied.

    Aliases chain, so one that renames or removes a person takes all of that person's forms along.
    """
    decided = {form: to for form, to in aliases.items() if to != BY_ARTICLE}
    # A name that the user points to is a person, whoever it had been merged with.
    links = {**merged, **{to: to for to in decided.values()}, **decided}
    final = {}
    for form in links:
        path = [form]
        while links[path[-1]] != path[-1]:
            if links[path[-1]] in path:
                raise InputError(f"The aliases go round in a circle: {listed(path)}.")
            path.append(links[path[-1]])
        final[form] = path[-1]
    return final
