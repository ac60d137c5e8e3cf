"""From mentions to people: full names over the whole corpus, bare ones within their article."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from hemicycle.text import lexicon
from hemicycle.text.aliases import NOBODY, overruled
from hemicycle.text.merging import merge
from hemicycle.text.names import parse

# An article may call someone by surname alone, never giving the full name, if the corpus leaves no
# doubt: so many articles have both, they are most of those with the surname, and rivals are rare.
_FEWEST_INTRODUCTIONS = 5
_USUAL_SHARE = 0.6
_RIVAL_SHARE = 0.05


def resolve(
    mentions: pd.DataFrame, aliases: Mapping[str, str] | None = None, roster: Sequence[str] = ()
) -> pd.Categorical:
    """The person meant by each mention, and missing where that cannot be told."""
    group = mentions.groupby(["article", "form", "title"], observed=True)
    table = group["start"].agg(["size", "min"]).reset_index()
    uses = list(zip(*(table[column].tolist() for column in table), strict=True))
    counts: Counter[str] = Counter()
    for _, form, _, count, _ in uses:
        counts[form] += count
    full = {form: count for form, count in counts.items() if not parse(form).bare}
    merged = merge(full, [name for name in roster if not parse(name).bare])
    merged |= {name: name for name in roster if parse(name).bare}
    fixed = overruled(merged, aliases or {})
    cast = _Cast(uses, fixed, counts)
    fitting = [
        (fixed[form],) if form in fixed else cast.fitting(form, title, article)
        for article, form, title, _, _ in uses
    ]
    use = group.ngroup().to_numpy(np.intp)
    meant = np.array([people[0] if len(people) == 1 else NOBODY for people in fitting], object)[use]
    contested = np.flatnonzero(np.array([len(people) > 1 for people in fitting], bool)[use])
    starts = mentions["start"].to_numpy()
    for number, rows in pd.Series(contested).groupby(use[contested]):
        introduced = cast.named[uses[number][0]]
        places = sorted((introduced[person], person) for person in fitting[number])
        (first, bearer), (rival, _) = places[:2]
        # A surname that was used for one person before a namesake came in stays that person's.
        if np.any((first < starts[rows]) & (starts[rows] < rival)):
            meant[rows] = bearer
    people = pd.Categorical(meant)
    wanted = {fixed[name] for name in roster} if roster else set(people.categories)
    return people.set_categories(sorted(wanted.intersection(people.categories) - {NOBODY}))


class _Cast:
    """Who is named in full in each article, and what each of them may be called for short."""

    def __init__(
        self, uses: Sequence[tuple], fixed: Mapping[str, str], counts: Counter[str]
    ) -> None:
        self.by_surname: dict[str, set[str]] = defaultdict(set)
        self.by_other_name: dict[str, set[str]] = defaultdict(set)
        self.named: dict[int, dict[str, int]] = defaultdict(dict)  # with where each first stands
        self.titles: dict[str, Counter[str]] = defaultdict(Counter)
        self.gender: Counter[str] = Counter()
        self.articles_with: dict[str, set[int]] = defaultdict(set)
        self.spelling: dict[str, str] = {}
        for form in sorted(counts, key=lambda form: (-counts[form], form)):
            name = parse(form)
            if name.bare:
                self.spelling.setdefault(name.family, form)
            if form in fixed:
                self.gender[fixed[form]] += name.gender()
                for word in {name.family} if name.bare else name.surnames():
                    self.by_surname[word].add(fixed[form])
                for word in {*name.other_names(), "".join(name.parts)}:  # also "Mary-Smith"
                    self.by_other_name[word].add(fixed[form])
        genders = lexicon.title_genders()
        for article, form, title, count, start in uses:
            if form not in fixed:
                self.articles_with[parse(form).family].add(article)
                continue
            named = self.named[article]
            named[fixed[form]] = min(start, named.get(fixed[form], start))
            if title:
                self.titles[fixed[form]][title] += count
                self.gender[fixed[form]] += 2 * genders[title]
        self._usual: dict[str, str] = {}

    def fitting(self, form: str, title: str, article: int) -> tuple[str, ...]:
        """The people whom a bare name in an article could mean."""
        word = parse(form).family
        bearers, named = self.by_surname.get(word, set()), self.named[article]
        here = bearers.intersection(named) or self.by_other_name.get(word, set()).intersection(
            named
        )
        if here and not title:
            return tuple(here)
        if not bearers and word not in self.by_other_name:
            return (self.spelling[word],)  # known by one name only
        gender = lexicon.title_genders().get(title, 0)
        if title and not gender:
            # "President Trump" is not Ivanka Trump, even where only she is named in full.
            holders = {person for person in bearers if self._holds(person, title)}
            if holders & here or holders == {self._usual_bearer(word)}:
                return tuple(holders & here or holders)
        fitting = [person for person in here if gender * self.gender[person] >= 0]
        if fitting:
            return tuple(fitting)
        usual = self._usual_bearer(word)
        return (usual,) if gender * self.gender[usual] >= 0 else ()

    def _holds(self, person: str, title: str) -> bool:
        titles = self.titles.get(person)
        return titles is not None and titles[title] > _RIVAL_SHARE * titles.total()

    def _usual_bearer(self, word: str) -> str:
        if word not in self._usual:
            articles, bearers = self.articles_with[word], self.by_surname.get(word, set())
            casts = [bearers.intersection(self.named[article]) for article in articles]
            times = Counter(person for cast in casts for person in cast)
            usual = min(times, key=lambda person: (-times[person], person), default=NOBODY)
            rivals = sum(bool(cast) and usual not in cast for cast in casts)
            is_clear = (
                times[usual] >= max(_FEWEST_INTRODUCTIONS, _USUAL_SHARE * len(articles))
                and rivals <= _RIVAL_SHARE * times[usual]
            )
            self._usual[word] = usual if is_clear else NOBODY
        return self._usual[word]
