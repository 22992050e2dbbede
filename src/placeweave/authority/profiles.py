"""A row or a record, read into the forms in which it is compared."""

from functools import cached_property, lru_cache
from math import inf

from placeweave.authority import years
from placeweave.authority.names import headings, lexicon
from placeweave.authority.names.headings import Name
from placeweave.authority.names.scripts import CJK_RUN, WORD, plain
from placeweave.authority.records import Query
from placeweave.authority.years import Life, OpenSpan, Span

MAX_CONTEXT = 2000
"""How many characters of free text are read."""

LONGEST_LIFE = 115
_USUAL_LIFE = 80
_EMPTY = lexicon.EMPTY | {*lexicon.HAN_TITLES_AFTER, *lexicon.HAN_TITLES_BEFORE}


class Profile:
    """Each part is worked out when it is first needed, as most candidates fail on the name."""

    def __init__(self, source: Query) -> None:
        self.source = source
        self._names: dict[bool, list[Name]] = {}

    @cached_property
    def is_person(self) -> bool:
        source = self.source
        if source.kind:
            return source.kind == "person"
        return not source.point and not headings.is_corporate(source.name)

    def names(self, person: bool) -> list[Name]:
        """The heading's forms and then the variants', read as a person's or as a body's."""
        if person not in self._names:
            texts = (self.source.name, *self.source.variants)
            read = (headings.read(text, person=person) for text in texts)
            self._names[person] = [name for heading in read for name in heading.names]
        return self._names[person]

    @cached_property
    def heading(self) -> headings.Heading:
        return headings.read(self.source.name, person=self.is_person)

    @cached_property
    def stated(self) -> Life:
        """The dates in their own fields, or else in the heading."""
        source, headed = self.source, years.life(self.heading.years)
        return Life(
            years.span(source.birth) or headed.birth,
            years.span(source.death) or headed.death,
            years.span(source.active) or years.span(source.published) or headed.active,
        )

    @cached_property
    def life(self) -> Life:
        """The stated dates, or else those that the free text mentions."""
        if self.stated.birth or self.stated.death or not self.source.context:
            return self.stated
        birth, death, active = years.life(self.source.context[:MAX_CONTEXT])
        return Life(birth, death, self.stated.active or active)

    @cached_property
    def trusted(self) -> tuple[bool, bool]:
        """Whether the birth and the death may count against a link, and not only for one."""
        birth, death, _ = self.stated
        if not (birth and death and self.is_person):
            return bool(birth), bool(death)
        age = death[1] - birth[0]
        # Catalogues fill an unknown death in as a hundred years after the birth.
        return age > 0, 0 < age <= LONGEST_LIFE and age != 100

    @cached_property
    def periods(self) -> dict[str, tuple[Span, ...]]:
        """The named periods, from their own field, the heading's brackets or the free text."""
        named = [*self.source.periods, *self._mentioned_periods()]
        return {name: spans for text in named for name, spans in years.periods(text).items()}

    def _mentioned_periods(self) -> list[str]:
        texts = [t for t in (*self.heading.qualifiers, self.source.context[:MAX_CONTEXT]) if t]
        if not (texts and self.is_person and self.heading.names):
            return []
        name = self.heading.names[0].words[0]
        return [period for text in texts if (period := years.period_in(plain(text), name))]

    @cached_property
    def period_years(self) -> list[Span]:
        """Where several dynasties had one name, the years tell which is meant."""
        first, last = self.lifetime or (-inf, inf)
        return [
            span
            for spans in self.periods.values()
            for span in [s for s in spans if s[0] <= last and first <= s[1]] or spans
        ]

    @cached_property
    def lifetime(self) -> Span | None:
        birth, death, active = self.life
        if birth and death:
            return (birth[0], death[1]) if birth[0] < death[1] else active
        if birth:
            return birth[0], birth[1] + (_USUAL_LIFE if self.is_person else 1000)
        return (death[0] - _USUAL_LIFE, death[1]) if death else active

    @property
    def known_years(self) -> OpenSpan:
        """The lifetime without the end that is only assumed."""
        birth, death, _ = self.life
        first, last = self.lifetime or (None, None)
        return None if death and not birth else first, None if birth and not death else last

    @cached_property
    def body(self) -> headings.Heading:
        """The heading, read as an organisation's or a place's."""
        return headings.read(self.source.name, person=False)

    @cached_property
    def whereabouts(self) -> frozenset[str]:
        qualifiers = " ".join(self.body.qualifiers)
        numbers = filter(str.isdigit, WORD.findall(qualifiers))
        return self.place_terms.union(_terms(qualifiers, shortest=2), numbers)

    @cached_property
    def place_terms(self) -> frozenset[str]:
        return _terms(" ".join(self.source.places), shortest=2)

    @cached_property
    def terms(self) -> frozenset[str]:
        """The words of all that is said beside the name."""
        source = self.source
        said = (source.context[:MAX_CONTEXT], *self.heading.qualifiers)
        return _terms(" ".join(said)) | self.place_terms

    @cached_property
    def telling_terms(self) -> frozenset[str]:
        """Those that are not weighed already as the name or the period."""
        return self.terms and self.terms.difference(self.in_names(self.terms), self.periods)

    def in_names(self, terms: frozenset[str]) -> frozenset[str]:
        """Those of the terms that its names have."""
        names = plain(" ".join((self.source.name, *self.source.variants)))
        # Looking for a term is quicker than splitting the names, and seldom finds one.
        seen = any(term in names for term in terms)
        return terms & _terms(names) if seen else frozenset()


@lru_cache(maxsize=1 << 12)
def profile(query: Query) -> Profile:
    """A query's profile, which finding its candidates and scoring them both need."""
    return Profile(query)


@lru_cache(maxsize=1 << 12)
def _terms(written: str, *, shortest: int = 3) -> frozenset[str]:
    """The words, and each pair of neighbouring characters."""
    text = plain(written)
    terms = {word for word in WORD.findall(text) if len(word) >= shortest and word.isalpha()}
    if not text.isascii():
        terms.update(run[i : i + 2] for run in CJK_RUN.findall(text) for i in range(len(run) - 1))
    return frozenset(terms - _EMPTY)
