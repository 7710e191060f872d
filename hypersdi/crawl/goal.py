"""What a crawl is looking for."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from hypersdi.crawl.pattern import Pattern
from hypersdi.document import Document
from hypersdi.errors import StoreError, describe
from hypersdi.filter import Filter
from hypersdi.matching.profile import MAX_TERMS, Profile
from hypersdi.matching.scoring import Match
from hypersdi.text.statistics import TermStatistics
from hypersdi.text.tokenizer import Tokenizer

# Profiles are matched at this share of their thresholds, so that near misses guide the crawl too.
_NEAR_MISS_SHARE = 0.25
_STRICT_MATCH = 3.0
_MIN_TERM_WEIGHT = 0.3


log = logging.getLogger(__name__)


class Goal:
    """Profiles, a regular expression, or both. A source's goal drops a profile that raises."""

    def __init__(
        self,
        profiles: Iterable[Profile],
        tokenizer: Tokenizer,
        *,
        source: str = "",
        pattern: str = "",
    ) -> None:
        profiles = [profile for profile in profiles if profile.source_weight(source)]
        self.exists = bool(profiles or pattern)
        self.statistics = TermStatistics()
        self._tokenizer = tokenizer
        self._profiles = profiles
        self._engine: Filter | None = None
        self.promise = lru_cache(maxsize=50_000)(self._promise)
        self._source = source
        self._words = Filter(language=tokenizer)
        terms = _main_terms(profiles)
        self._words.add(Profile(name="goal", query="", weights=terms, threshold=1e-9))
        self._pattern = Pattern(pattern) if pattern else None

    def relevance(self, document: Document) -> float:
        """Returns 1 for a document that just meets the goal, and more for a better one."""
        matches = self._matches(replace(document, source=self._source))
        levels = [
            max(match.score / match.threshold, 1) * _NEAR_MISS_SHARE
            if match.threshold
            else _STRICT_MATCH
            for match in matches
        ]
        occurrences = self._occurrences(f"{document.title}\n{document.text}")
        return max([*levels, float(occurrences)])

    def _matches(self, document: Document) -> list[Match]:
        try:
            self._engine = self._engine or self._filter(self._profiles)
            self._engine.statistics = self.statistics
            return self._engine.match(document, observe=False)
        except StoreError:
            raise
        except Exception:
            # If it fails without any profile too, the page is at fault.
            self._try([], document)
            sound = self._sound(self._profiles, document)
            if len(sound) == len(self._profiles) or not self._source:
                raise
        self._profiles = sound
        self._engine = None
        return self._matches(document)

    def _sound(self, profiles: list[Profile], document: Document) -> list[Profile]:
        """Returns the profiles that do not raise on a document. It finds the others by halving."""
        try:
            self._try(profiles, document)
        except StoreError:
            raise
        except Exception as error:  # noqa: BLE001 - one order must not stop the crawl
            if len(profiles) == 1:
                log.warning("crawling without order %s: %s", profiles[0].name, describe(error))
                return []
            half = len(profiles) // 2
            return self._sound(profiles[:half], document) + self._sound(profiles[half:], document)
        return profiles

    def _try(self, profiles: list[Profile], document: Document) -> None:
        self._filter(profiles).match(document, observe=False)

    def _filter(self, profiles: list[Profile]) -> Filter:
        engine = Filter(map(_lenient, profiles), language=self._tokenizer)
        engine.statistics = self.statistics
        return engine

    def _promise(self, words: str) -> float:
        """Says from 0 to 1 how much a few words, such as a link's, point to the goal."""
        if self._occurrences(words):
            return 1.0
        matches = self._words.match(Document(id="", title="", text=words), observe=False)
        return 1 - 0.5 ** len(matches[0].terms) if matches else 0.0

    def _occurrences(self, text: str) -> int:
        return self._pattern.count(text, most=int(_STRICT_MATCH)) if self._pattern else 0


def _lenient(profile: Profile) -> Profile:
    if profile.threshold == "auto":
        # A page with some of a question's words may well lead to one with all.
        strictness = profile.strictness * _NEAR_MISS_SHARE
        return replace(profile, strictness=strictness, chosen_reading="any")
    return replace(profile, threshold=profile.threshold * _NEAR_MISS_SHARE)


def _main_terms(profiles: list[Profile]) -> dict[str, float]:
    """Returns the weighty terms that most profiles have, all with the same weight."""
    counts: Counter[str] = Counter()
    for profile in profiles:
        for term, weight in profile.terms.items():
            if weight >= _MIN_TERM_WEIGHT:
                counts[term.removeprefix("title:")] += 1
    return {term: 1.0 for term, _ in counts.most_common(MAX_TERMS)}
