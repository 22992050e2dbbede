"""How unlikely it is that a stranger in the authority shares some words of a name."""

from collections.abc import Collection, Iterable
from math import log

from placeweave.authority.names import lexicon
from placeweave.authority.names.readings import SYLLABLES
from placeweave.authority.names.scripts import CJK_RUN
from placeweave.authority.records import Authority

PRIOR_RECORDS = 5000
"""The word lists count for this many records, so that a small authority is not taken for the
whole population."""

INITIAL = 2.5
"""The information in one initial letter, in nats."""
SYLLABLE = 4.6

_MOST, _LEAST = 8.0, -12.0


class Rarity(dict[str, float]):
    """Each word's information in nats: minus the log of the share of names that have it."""

    def __init__(self, authority: Authority) -> None:
        self._authority = authority
        self._population = authority.size + PRIOR_RECORDS

    def learn(self, words: Collection[str]) -> None:
        """Look many words up at once."""
        counts = self._authority.counts(words)
        for word in words:
            share = _usual_share(word)
            if word in counts:
                # The record in question has the word, and is no stranger.
                others = max(counts[word] - 1, 0) + 0.2
                share = (others + PRIOR_RECORDS * share) / self._population
            self[word] = -log(share)

    def __missing__(self, word: str) -> float:
        self.learn([word])
        return self[word]

    def of(self, words: Iterable[str]) -> float:
        return sum(map(self.__getitem__, words))

    def against_chance(self, information: float) -> float:
        """Minus the log of how many strangers would share that much of a name, within bounds."""
        return max(_LEAST, min(information - log(self._population), _MOST))


def _usual_share(word: str) -> float:
    if word in lexicon.COMMONEST:
        return 4e-2
    if word in lexicon.COMMON or word in SYLLABLES:
        return 1.5e-2
    if CJK_RUN.match(word):
        return 2e-3
    return 3e-4 if len(word) < 5 else 3e-5
