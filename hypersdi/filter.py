"""Matching and learning together, as the server and the library use them."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from hypersdi.document import Document
from hypersdi.errors import InputError, ModelError
from hypersdi.learning.example import ACCEPTED, REJECTED, Example, example_of
from hypersdi.learning.expansion.expand import Sampled, expansions, with_expansion
from hypersdi.learning.expansion.outlines import Outlines
from hypersdi.learning.expansion.recent import RecentDocuments
from hypersdi.learning.feedback import learn
from hypersdi.matching.index.collector import collector_paused
from hypersdi.matching.index.compound import CompoundProfile
from hypersdi.matching.index.matches import Matches
from hypersdi.matching.learned import Expansion
from hypersdi.matching.packed_profiles import PackedProfiles
from hypersdi.matching.profile import Profile
from hypersdi.matching.scoring import Explanation, Match, Scorer
from hypersdi.text.encoder import encoder_for
from hypersdi.text.languages import AUTO
from hypersdi.text.meaning import Encoder
from hypersdi.text.statistics import TermStatistics
from hypersdi.text.tokenizer import Tokenizer, tokenizer_for
from hypersdi.text.vector import Vector
from hypersdi.text.words import Words

# A long run of additions is compiled as it comes, while its profiles are unpacked and its queries
# parsed.
_MOST_STALE = 256
# Matching does without profiles once they are compiled.
_MOST_AT_HAND = 1024
_EXPANSIONS_AT_ONCE = 100
_LARGEST_BATCH = 256


class _Learned(NamedTuple):
    profile: Profile
    scorers: dict[Tokenizer, Scorer]


class Filter:
    """Matches documents against many profiles at once, and learns from ratings.

    Use it from one thread at a time.
    """

    def __init__(
        self,
        profiles: Iterable[Profile] = (),
        *,
        language: str | Tokenizer = AUTO,
        meaning_model: str | Encoder | None = None,
    ) -> None:
        """If the meaning model cannot be loaded, it warns, and filters by words."""
        self.statistics = TermStatistics()
        self.encoder = _loaded(meaning_model) if isinstance(meaning_model, str) else meaning_model
        self._tokenizer = tokenizer_for(language) if isinstance(language, str) else language
        self._recent = RecentDocuments(self._tokenizer)
        self._outlines = Outlines()
        self._expansions: dict[str, Expansion] = {}
        # Each language stems the terms in its own way, and is compiled when it is first met.
        self._compounds = {self._tokenizer: CompoundProfile(self._tokenizer, self.encoder)}
        # A rare language should not pay for every change that it never sees.
        self._behind: dict[Tokenizer, dict[str, None]] = {}
        self._originals = PackedProfiles()
        self._examples: dict[str, dict[str, Example]] = {}
        self._at_hand: dict[str, _Learned] = {}
        self._priors: dict[str, dict[Tokenizer, tuple[Scorer, Scorer]]] = {}
        # Learning waits until its result is needed, so that a batch of ratings costs one fit.
        # Not a set, whose order would rank equal scores differently from run to run.
        self._stale: dict[str, None] = {}
        for profile in profiles:
            self.add(profile)

    def add(self, profile: Profile, examples: Iterable[Example] = ()) -> None:
        """Adds a profile. It replaces any of the same name, and what that one had learned."""
        self._originals.put(profile)
        self._forget(profile.name)
        by_id = {example.id: example for example in examples}
        self._mark_stale(profile.name)
        if by_id:
            self._examples[profile.name] = by_id
        elif not profile.expansion or profile.expansion.reading == profile.reading:
            self._keep_at_hand(profile)
        if len(self._stale) >= _MOST_STALE:
            self.compile()

    def remove(self, name: str) -> None:
        self._originals.remove(name)
        self._forget(name)
        self._at_hand.pop(name, None)
        for waiting in self._stale, *self._behind.values():
            waiting.pop(name, None)
        for compound in self._compounds.values():
            compound.remove(name)

    def compile(self) -> None:
        """Compiles the profiles that have changed, which otherwise waits for the next match."""
        for name in list(self._stale):
            profile = self.profile(name)
            self._compounds[self._tokenizer].add(profile)
            self._recent.note_reading(name, profile.reading)
            for behind in self._behind.values():
                behind.pop(name, None)
                behind[name] = None
            del self._stale[name]

    def profile(self, name: str) -> Profile:
        """Returns the profile as it is now, with all that it has learned."""
        return self._learned(name).profile

    def threshold(self, name: str) -> float:
        """Returns the score that a document must reach now. See `Match.threshold`."""
        return self._scorer(name, self._tokenizer).threshold

    def observe(self, document: Document) -> None:
        """Learns from a document as `match` does, without delivering it."""
        self.match(document)

    def match(self, document: Document, *, observe: bool = True) -> list[Match]:
        """Returns the matches, best first.

        Pass `observe=False` for a document that has been counted before.
        """
        return self.match_many([document], observe=observe)[0]

    def match_many(
        self, documents: Iterable[Document], *, observe: bool = True
    ) -> list[list[Match]]:
        """Returns what `match` would for each document in turn, in less time."""
        unread = iter(documents)
        matches: list[list[Match]] = []
        while True:
            # Profiles are expanded only between batches, so those of one are matched together.
            size = _left_in_batch(self._recent.latest) if observe else _LARGEST_BATCH
            vectors = list(map(self._observed if observe else self._vector, islice(unread, size)))
            if not vectors:
                return matches
            found = self.match_vectors(vectors)
            if observe:
                for vector, its_matches in zip(vectors, found, strict=True):
                    self._recent.add(vector.words, its_matches.sample_weights())
                if len(vectors) == size:
                    self._expand_those_due()
            with collector_paused():
                matches += map(Matches.objects, found)

    def match_vectors(self, vectors: Sequence[Vector]) -> list[Matches]:
        """Matches documents that the caller has counted and weighed already. Learns nothing."""
        self.compile()
        by_tokenizer = defaultdict(list)
        for vector in vectors:
            by_tokenizer[vector.words.tokenizer].append(vector)
        found = {
            tokenizer: iter(self._compound_for(tokenizer).match(alike))
            for tokenizer, alike in by_tokenizer.items()
        }
        return [next(found[vector.words.tokenizer]) for vector in vectors]

    def explain(self, name: str, document: Document) -> Explanation:
        """Says why a profile does or does not match a document, and changes nothing."""
        vector = self._vector(document)
        return self._scorer(name, vector.words.tokenizer).explain(vector)

    def judge(
        self,
        name: str,
        document: Document,
        relevant: bool | None = None,
        *,
        rating: int | None = None,
    ) -> None:
        """Learns that a document is relevant or not, or from a rating between 1 and 5.

        It replaces an earlier rating of a document with the same `id`.
        """
        if (relevant is None) == (rating is None):
            raise InputError("judge needs either relevant or rating")
        if rating is None:
            rating = ACCEPTED if relevant else REJECTED
        example = self.example(name, document, rating)
        examples = self._examples.setdefault(name, {})
        if document.id not in examples or examples[document.id].rating != rating:
            examples.pop(document.id, None)
            examples[document.id] = example
            self._mark_stale(name)

    def unjudge(self, name: str, document: Document) -> None:
        """Leaves the profile as if the rating had never been given."""
        self._originals.require(name)
        if self._examples.get(name, {}).pop(document.id, None):
            self._mark_stale(name)

    def reset(self, name: str) -> None:
        """Forgets every rating, and the expansion."""
        self.add(self._originals.get(name))

    def example(self, name: str, document: Document, rating: int) -> Example:
        """Returns what a profile would keep of a rated document, to store and pass to `add`."""
        vector = self._vector(document)
        informed, typed = self._prior_scorers(name, vector.words.tokenizer)
        head_start = informed.estimate(vector).evidence - typed.estimate(vector).evidence
        return example_of(document.id, vector, rating, typed.profile, head_start)

    def words(self, document: Document) -> Words:
        """Tokenises a document, and encodes its meaning if there is a model."""
        words = Words(document, self._tokenizer)
        if self.encoder:
            words.meaning = self.encoder.meaning_of(words.document)
        return words

    def _vector(self, document: Document) -> Vector:
        return Vector(self.words(document), self.statistics)

    def _observed(self, document: Document) -> Vector:
        words = self.words(document)
        self.statistics.observe(words.counted, words.meaning)
        return Vector(words, self.statistics)

    def _expand_those_due(self) -> None:
        due = list(self._recent.due(self.profile))
        for start in range(0, len(due), _EXPANSIONS_AT_ONCE):
            self._expand(dict(due[start : start + _EXPANSIONS_AT_ONCE]))

    def _expand(self, samples: Mapping[str, list[int]]) -> None:
        """Takes the numbers of each profile's samples."""
        known = self._outlines.get(set().union(*samples.values()), self._recent.words)
        sampled = [
            Sampled(self.profile(name), [known[number] for number in numbers])
            for name, numbers in samples.items()
        ]
        for each, expansion in zip(sampled, expansions(sampled, self.statistics), strict=True):
            if expansion:
                expanded = with_expansion(each.profile, expansion, self._tokenizer)
                self._expansions[each.profile.name] = expanded.expansion
                self._priors.pop(each.profile.name, None)
                self._mark_stale(each.profile.name)

    def _expanded(self, name: str) -> Profile:
        """Returns the profile with its expansion, and without what its examples teach."""
        original = self._originals.get(name)
        if name not in self._expansions:
            return original
        return replace(original, expansion=self._expansions[name])

    def _prior_scorers(self, name: str, tokenizer: Tokenizer) -> tuple[Scorer, Scorer]:
        """Returns scorers with and without the expansion, by the reading that it was made for."""
        if len(self._priors) >= _MOST_AT_HAND:
            self._priors.clear()
        scorers = self._priors.setdefault(name, {})
        if tokenizer not in scorers:
            profile = self._expanded(name)
            if profile.expansion:
                profile = replace(profile, chosen_reading=profile.expansion.reading)
            typed = replace(profile, expansion=profile.expansion.rarities_only())
            scorers[tokenizer] = Scorer(profile, tokenizer, self.encoder), Scorer(typed, tokenizer)
        return scorers[tokenizer]

    def _forget(self, name: str) -> None:
        self._examples.pop(name, None)
        self._expansions.pop(name, None)
        self._priors.pop(name, None)
        self._recent.forget(name)

    def _mark_stale(self, name: str) -> None:
        self._at_hand.pop(name, None)
        self._stale[name] = None

    def _compound_for(self, tokenizer: Tokenizer) -> CompoundProfile:
        if tokenizer not in self._compounds:
            self._compounds[tokenizer] = CompoundProfile(tokenizer, self.encoder)
            self._behind[tokenizer] = dict.fromkeys(self._compounds[self._tokenizer].names())
        compound = self._compounds[tokenizer]
        behind = self._behind.get(tokenizer, {})
        for name in list(behind):
            compound.add(self.profile(name))
            del behind[name]
        return compound

    def _scorer(self, name: str, tokenizer: Tokenizer) -> Scorer:
        profile, scorers = self._learned(name)
        if tokenizer not in scorers:
            scorers[tokenizer] = Scorer(profile, tokenizer, self.encoder)
        return scorers[tokenizer]

    def _learned(self, name: str) -> _Learned:
        if name not in self._at_hand:
            examples = list(self._examples.get(name, {}).values())
            self._keep_at_hand(learn(self._expanded(name), examples, self._tokenizer))
        return self._at_hand[name]

    def _keep_at_hand(self, profile: Profile) -> None:
        if len(self._at_hand) >= _MOST_AT_HAND:
            self._at_hand.clear()
        self._at_hand[profile.name] = _Learned(profile, {})


def _left_in_batch(documents: int) -> int:
    """Batches double, so that a new filter is expanded early."""
    size = min(max(4, 1 << documents.bit_length() >> 1), _LARGEST_BATCH)
    return size - documents % size


def _loaded(model: str) -> Encoder | None:
    try:
        return encoder_for(model)
    except ModelError as error:
        warnings.warn(f"{error}; filtering by words alone", RuntimeWarning, stacklevel=3)
        return None
