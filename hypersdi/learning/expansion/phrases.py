"""Words that were typed apart, and that documents show to belong together."""

import re
from collections.abc import Sequence
from itertools import pairwise

from hypersdi.learning.expansion.outlines import Outline
from hypersdi.matching.constants import CONSTANTS
from hypersdi.matching.profile import Profile

_LEAST_DOCUMENTS = 2
_LEAST_SHARE = 0.7
# A phrase is as rare as the two words' hypotenuse, which is their sum over this.
_PHRASE_RATIO = 2**0.5


def phrases_in(profile: Profile, documents: Sequence[Outline]) -> list[str]:
    """Returns the neighbouring words of a query that stand together wherever both occur.

    A phrase that the profile has learned holds until documents speak against it.
    """
    typed = profile.typed.terms
    phrases = []
    for first, second in pairwise(typed):
        phrase = f"{first} {second}"
        is_plain = first.isalnum() and second.isalnum() and min(typed[first], typed[second]) > 0
        if not is_plain or phrase in typed:
            continue
        both = [
            document for document in documents if document.holds(first) and document.holds(second)
        ]
        together = sum(document.holds(phrase) for document in both)
        least = 0 if phrase in profile.expansion.terms else _LEAST_DOCUMENTS
        if together >= max(least, _LEAST_SHARE * len(both)):
            phrases.append(phrase)
    return phrases


def phrase_weights(profile: Profile, phrases: Sequence[str]) -> dict[str, float]:
    """Returns what to add to a profile's weights, so that such words count together."""
    typed = profile.typed.terms
    # Inside the phrase, its weight gives back what the words lose.
    # The longer a list of words, the likelier each is meant to count alone.
    most = CONSTANTS.lone_word * min(1.0, 2 / max(len(typed), 1))
    changes: dict[str, float] = {}
    for phrase in phrases:
        words = phrase.split()
        penalty = most * min(1.0, *(typed[word] for word in words))
        changes |= dict.fromkeys(words, -penalty)
        changes[phrase] = penalty * _PHRASE_RATIO
    return changes


def has_only_lone_words(profile: Profile, phrases: Sequence[str], document: Outline) -> bool:
    """Says whether a document holds nothing of a query but parts of these phrases."""
    parts = {word for phrase in phrases for word in phrase.split()}
    wholes = [*phrases, *(term for term in profile.typed.terms if term not in parts)]
    return bool(phrases) and not any(document.holds(term) for term in wholes)


def with_phrase(profile: Profile, phrase: str) -> str:
    """Returns the search with two plain words in quotes, or as it is if they do not stand so."""
    if profile.pasted:
        return profile.pasted
    words = r"\s+".join(map(re.escape, phrase.split()))
    outside_quotes = r'(?=[^"]*(?:"[^"]*"[^"]*)*$)'
    return re.sub(rf"(?i)(?<!\S){words}(?!\S){outside_quotes}", r'"\g<0>"', profile.query, count=1)
