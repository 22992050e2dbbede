"""Comparing names through their sound, where the scripts or the romanisations differ."""

from placeweave.authority.clues import Clues
from placeweave.authority.names import lexicon, readings, sounds
from placeweave.authority.names.headings import Name
from placeweave.authority.names.rarity import SYLLABLE, Rarity

# In nats. Below the first, two names are unrelated; below the second, a person has to look.
_AUDIBLE, _CLEAR = 0.0, 5.0
_WORST_GIVEN_NAME = -3.0
_FAMILY_NAME = 3.5


def compare_readings(ours: Name, theirs: Name, rarity: Rarity) -> Clues | None:
    """Characters, pinyin and Wade-Giles that can be read as the same syllables."""
    if not (mine := readings.of_name(ours)):
        return None
    spelled = {"".join(reading) for reading in readings.of_name(theirs)}
    shared = [reading for reading in mine if "".join(reading) in spelled]
    if not shared:
        return None
    family, *given = max(shared, key=len)
    information = (_FAMILY_NAME if family in lexicon.COMMON else SYLLABLE) + SYLLABLE * len(given)
    return {"reading": 1, "rarity": rarity.against_chance(information)}


def compare_sounds(characters: Name, letters: Name, rarity: Rarity) -> Clues | None:
    """A foreign name against its transcription in characters."""
    words = [word for word in letters.words if len(word) > 1 and word not in lexicon.PARTICLES]
    parts = characters.words
    if not words or (len(parts) == 1 and len(parts[0]) < 4 and readings.of_name(letters)):
        return None
    *given, family = words
    if len(parts) == 1:
        wholes = {
            family,
            "".join(words),
            *(family + g for g in given[:1]),
            *(g + family for g in given[:1]),
        }
        score = max(sounds.likeness(parts[0], whole) for whole in wholes)
    else:
        score, place = max((sounds.likeness(parts[i], family), i) for i in range(len(parts)))
        if score > _WORST_GIVEN_NAME:
            score += _given_names(parts[:place] + parts[place + 1 :], given)
    if score <= _AUDIBLE:
        return None
    clues = {"transcription": 1, "sound": rarity.against_chance(score)}
    return clues if score >= _CLEAR else clues | {"faint sound": 1}


def _given_names(parts: tuple[str, ...], words: list[str]) -> float:
    """Either side may have more given names than the other."""
    scores = [max(sounds.likeness(part, word) for part in parts) for word in words]
    if not scores:
        return 0.0
    return sum(score for score in scores if score > 0) or max(*scores, _WORST_GIVEN_NAME)
