"""How fast `Filter` matches many profiles, beside a peer that must find the very same matches.

Usage: matching.py STORIES.jsonl.gz strict|boolean|weighted|learned PROFILES

Profiles are drawn from the words of every other story, and a sample of the remaining stories is
matched.
- strict: two or three required words. The peer is mokaccino.
- boolean: three brackets of two to six alternatives, and two excluded words. So is its peer.
- weighted: 3 to 30 weighted terms, a fifth of them phrases, with the threshold at which 0.1% match.
  The peer is a scipy sparse product, a story at a time or in batches, whichever is faster.
- learned: the same with 150 terms, a third of them negative, and weights for sources. The peer is
  spared those weights, which are for other sources than the stories'.

Every contender starts from the text, with HyperSDI's tokenizer, whose cache holds only the words of
other stories. Times are CPU time, the median of 11 alternating rounds. Memory is the peak of the
whole process, before the peer is built. Loading includes parsing the profiles, but not drawing
them. HyperSDI works out every match's score, chance and terms, where the peers only name profiles.
"""

import gzip
import json
import math
import random
import resource
import sys
import time
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from itertools import islice, pairwise
from operator import and_, or_
from statistics import median

import numpy as np
from scipy import sparse

from hypersdi import Document, Filter, Profile
from hypersdi.formats.records.keys import row_document
from hypersdi.matching.index.vocabulary import Vocabulary
from hypersdi.query.conditions import AllOf, AnyOf, Condition, Not
from hypersdi.text.detection import language_of
from hypersdi.text.statistics import TermStatistics
from hypersdi.text.terms import key_of
from hypersdi.text.tokenizer import tokenizer_for
from hypersdi.text.vector import Vector
from hypersdi.text.words import Words

TOKENIZER = tokenizer_for("auto")
MATCHED_STORIES = 1000
MATCHING_SHARE = 0.001
ROUNDS = 11
BATCH = 64  # as in the server
STORED = "profile", "score", "threshold", "terms", "chance", "sample_weight", "is_by_meaning"

Recipe = Callable[[], Profile]
"""Parses or checks a profile that has been drawn."""


class ProfileMaker:
    """Makes the same profiles each time, so that nobody has to hold them all."""

    def __init__(self, stories: list[Document], kind: str) -> None:
        self.kind = kind
        self.threshold = 0.0
        self._pools = []
        for words, phrases in map(words_and_phrases, stories):
            if len(words) >= 30 and len(phrases) >= 10:
                self._pools.append((words, phrases))

    def recipes(self, count: int, seed: int = 1) -> Iterator[Recipe]:
        chance = random.Random(seed)
        draw = getattr(self, f"_{self.kind}")
        return (draw(str(number), chance) for number in range(count))

    def profiles(self, count: int, seed: int = 1) -> Iterator[Profile]:
        return (make() for make in self.recipes(count, seed))

    def _strict(self, name: str, chance: random.Random) -> Recipe:
        words, _ = chance.choice(self._pools)
        return partial(
            Profile.from_query, name, " AND ".join(chance.sample(words, chance.randint(2, 3)))
        )

    def _boolean(self, name: str, chance: random.Random) -> Recipe:
        words, _ = chance.choice(self._pools)
        unused = iter(chance.sample(words, 20))
        brackets = [f"({' OR '.join(islice(unused, chance.randint(2, 6)))})" for _ in range(3)]
        return partial(
            Profile.from_query, name, f"{' AND '.join(brackets)} -{next(unused)} -{next(unused)}"
        )

    def _weighted(self, name: str, chance: random.Random) -> Recipe:
        terms = self._terms(chance.randint(3, 30), chance)
        query = " ".join(f'"{term}"^{chance.uniform(0.5, 3):.2f}' for term in terms)
        return partial(Profile.from_query, name, query, threshold=self.threshold or "auto")

    def _learned(self, name: str, chance: random.Random) -> Recipe:
        spellings = {}
        while len(spellings) < 150:
            spellings |= {key_of(term, TOKENIZER): term for term in self._terms(25, chance)}
        signs = [1] * 100 + [-0.5] * 50
        terms = {
            term: round(sign * chance.uniform(0.02, 0.5), 3)
            for term, sign in zip(spellings.values(), signs, strict=False)
        }
        trust = {f"source {chance.randrange(200)}": chance.uniform(0.8, 1.2) for _ in range(5)}
        threshold = self.threshold or "auto"
        return partial(
            Profile, name=name, query="", weights=terms, threshold=threshold, trust=trust
        )

    def _terms(self, count: int, chance: random.Random) -> list[str]:
        words, phrases = chance.choice(self._pools)
        paired = min(len(phrases), sum(chance.random() < 0.2 for _ in range(count)))
        return chance.sample(words, count - paired) + chance.sample(phrases, paired)


def words_and_phrases(story: Document) -> tuple[list[str], list[str]]:
    tokens = TOKENIZER.tokens(story.text)
    words = {token.stem: token.word for token in tokens if token.word.isalpha()}
    words = {
        stem: sys.intern(word) for stem, word in words.items() if stem not in TOKENIZER.stop_words
    }
    pairs = [(first.stem, second.stem) for first, second in pairwise(tokens)]
    phrases = [
        sys.intern(f"{words[one]} {words[other]}")
        for one, other in pairs
        if one in words and other in words
    ]
    return list(words.values()), list(dict.fromkeys(phrases))


class Percolator:
    """mokaccino, optimised, and given only the distinct stems that some alert asks for."""

    def __init__(self, profiles: Iterable[Profile]) -> None:
        import mokaccino

        self._document = mokaccino.Document
        self._word = partial(mokaccino.Query.from_kv, "word")
        percolator = mokaccino.Percolator()
        self._asked = set()
        for profile in profiles:
            percolator.add_query_id(self._query(profile.typed.condition), int(profile.name))
        self._forms = {"as built": percolator, "optimized": percolator.optimized()}

    def _query(self, condition: Condition) -> object:
        match condition:
            case AllOf(parts):
                return reduce(and_, map(self._query, parts))
            case AnyOf(parts):
                return reduce(or_, map(self._query, parts))
            case Not(part):
                return ~self._query(part)
        stem = TOKENIZER.tokens(condition)[0].stem
        self._asked.add(stem)
        return self._word(stem)

    def contenders(self) -> dict[str, Callable[[list[Document]], Iterator[list[int]]]]:
        return {f"mokaccino, {form}": partial(self._match, form) for form in self._forms}

    def _match(self, form: str, stories: list[Document]) -> Iterator[list[int]]:
        for story in stories:
            document = self._document()
            stems = {token.stem for token in TOKENIZER.tokens(f"{story.title} {story.text}")}
            for stem in self._asked & stems:
                document.add_value("word", stem)
            yield self._forms[form].percolate_list(document)


class SparseProduct:
    """Multiplies unit vectors of stories by a matrix of terms and profiles."""

    def __init__(
        self, profiles: Iterable[Profile], statistics: TermStatistics, threshold: float
    ) -> None:
        self._vocabulary = Vocabulary()
        self._statistics = statistics
        self._threshold = threshold
        terms = array("i")
        weights = array("d")
        ends = array("i", [0])
        for profile in profiles:
            length = math.hypot(*profile.terms.values())
            terms.extend(self._vocabulary.number(key_of(term, TOKENIZER)) for term in profile.terms)
            weights.extend(weight / length for weight in profile.terms.values())
            ends.append(len(terms))
        self._matrix = sparse.csc_array((weights, terms, ends)).tocsr()

    def contenders(self) -> dict[str, Callable[[list[Document]], Iterator[list[int]]]]:
        products = {f"scipy, batches of {size}": partial(self._match, size) for size in (10, 100)}
        return products | {"scipy, a dense result for each story": self._match_densely}

    def cosines(self, stories: list[Document]) -> sparse.csr_array:
        return self._unit_vectors(stories) @ self._matrix

    def _unit_vectors(self, stories: list[Document]) -> sparse.csr_array:
        vectors = [Vector(Words(story, TOKENIZER), self._statistics) for story in stories]
        documents, terms, weights = self._vocabulary.find(vectors)
        unit = weights / np.take([vector.length for vector in vectors], documents)
        # In the matrix's own index type, or scipy would copy the matrix.
        ends = documents.searchsorted(np.arange(len(stories) + 1)).astype(np.int32)
        shape = (len(stories), len(self._vocabulary))
        return sparse.csr_array((unit, terms.astype(np.int32), ends), shape)

    def _match_densely(self, stories: list[Document]) -> Iterator[list[int]]:
        for first in range(0, len(stories), BATCH):
            vectors = self._unit_vectors(stories[first : first + BATCH])
            for start, end in pairwise(vectors.indptr):
                cosines = self._matrix[vectors.indices[start:end]].T @ vectors.data[start:end]
                yield (cosines >= self._threshold).nonzero()[0].tolist()

    def _match(self, batch: int, stories: list[Document]) -> Iterator[list[int]]:
        for first in range(0, len(stories), batch):
            cosines = self.cosines(stories[first : first + batch])
            for start, end in pairwise(cosines.indptr):
                passing = cosines.data[start:end] >= self._threshold
                yield cosines.indices[start:end][passing].tolist()


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def load(engine: Filter, recipes: Iterator[Recipe]) -> float:
    """Returns the seconds that making and adding the profiles took, without drawing them."""

    def add(drawn: list[Recipe]) -> None:
        for make in drawn:
            engine.add(make())

    total = 0.0
    while drawn := list(islice(recipes, 100)):
        total += seconds(partial(add, drawn))
    return total


def as_the_server(engine: Filter, stories: list[Document]) -> Iterator[list[list[object]]]:
    for first in range(0, len(stories), BATCH):
        batch = stories[first : first + BATCH]
        vectors = [Vector(engine.words(story), engine.statistics) for story in batch]
        for matches in engine.match_vectors(vectors):
            yield [matches.column(field) for field in STORED]


def as_a_program(engine: Filter, stories: list[Document]) -> Iterator[list[dict[str, float]]]:
    for first in range(0, len(stories), BATCH):
        for matches in engine.match_many(stories[first : first + BATCH], observe=False):
            yield [found.terms for found in matches]


def race(
    contenders: dict[str, Callable[[list[Document]], Iterable[object]]],
    stories: list[Document],
    earlier: list[Document],
) -> dict:
    """Returns each contender's median rate, in stories a second."""
    cache = TOKENIZER._chunk_tokens.__self__
    cache.clear()
    for story in earlier:
        TOKENIZER.tokens(f"{story.title} {story.text}")
    known = dict(cache)
    times = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, run in contenders.items():
            cache.clear()
            cache.update(known)
            times[name].append(seconds(partial(deque, run(stories), 0)))
    return {name: len(stories) / median(taken) for name, taken in times.items()}


def report_changes(engine: Filter, replacements: list[Profile], stories: list[Document]) -> None:
    """Times each change together with the next match, which is when it takes effect."""

    def edit(profile: Profile, story: Document) -> None:
        engine.add(profile)
        engine.match(story)

    def rating(profile: Profile, story: Document) -> None:
        engine.judge(profile.name, story, relevant=True)
        engine.match(story)

    for change in edit, rating:
        times = [
            1000 * seconds(partial(change, *pair))
            for pair in zip(replacements, stories, strict=True)
        ]
        figures = f"median {median(times):.1f} ms, longest {max(times):.0f} ms"
        print(f"{change.__name__} and next match: {figures}")


def main() -> None:
    kind = sys.argv[2]
    count = int(sys.argv[3])
    with gzip.open(sys.argv[1]) as lines:
        stories = [row_document(row) for row in map(json.loads, lines) if row["text"].strip()]
    engine = Filter()
    maker = ProfileMaker(stories[::2], kind)
    engine.match_many(stories)
    earlier = stories[::2]
    english = [story for story in stories[1::2] if language_of(story) == "english"]
    stories = random.Random(2).sample(english, MATCHED_STORIES)
    if kind in ("weighted", "learned"):
        cosines = SparseProduct(maker.profiles(5000), engine.statistics, 0).cosines(stories)
        maker.threshold = round(float(np.quantile(cosines.toarray(), 1 - MATCHING_SHARE)), 4)

    building = load(engine, maker.recipes(count)) + seconds(partial(engine.match, stories[0]))
    match = partial(engine.match, observe=False)
    matches = sum(len(match(story)) for story in stories) / len(stories)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"{count:,} {kind} profiles: loaded in {building:.0f} s, {memory:,.0f} MB")
    print(f"{matches:,.0f} matches a story ({matches / count:.2%})")

    profiles = maker.profiles(count)
    if kind in ("strict", "boolean"):
        peers = Percolator(profiles).contenders()
    else:
        peers = SparseProduct(profiles, engine.statistics, maker.threshold).contenders()
    for name, run in peers.items():
        for story, theirs in zip(stories, run(stories), strict=True):
            if sorted(theirs) != sorted(int(found.profile) for found in match(story)):
                sys.exit(f"{name} finds other matches in {story.id}")

    ours = {
        "as the server reads them": partial(as_the_server, engine),
        "as objects from match_many": partial(as_a_program, engine),
    }
    rates = race(ours | peers, stories, earlier)
    for name, rate in rates.items():
        print(f"{rate:10,.0f} stories a second: {name}")
    best_peer = max(rates[name] for name in peers)
    for name in ours:
        print(
            f"Identical matches at {rates[name] / best_peer:.2f} times the best peer's rate, {name}"
        )
    report_changes(engine, list(maker.profiles(200, seed=3)), stories[:200])


if __name__ == "__main__":
    main()
