"""Whether a reader's topics are found from their reading alone.

Usage: topics.py POSTS.jsonl.gz

Each of 20 readers has read 160 posts of four groups and 40 random ones. The six strongest topics,
as standing orders, each rank the unseen posts. A group is recovered if it is the commonest among
some topic's best 50.
"""

import random
import sys
from collections import Counter
from statistics import fmean

import numpy as np
from scipy import sparse
from support import read_rows

from hypersdi.document import Document
from hypersdi.formats.records.keys import row_document
from hypersdi.mining.topics import ReadDocument, Topic, cluster_reads, find_topics
from hypersdi.text.statistics import TermStatistics
from hypersdi.text.tokenizer import tokenizer_for
from hypersdi.text.vector import Vector
from hypersdi.text.words import Words

TOKENIZER = tokenizer_for("english")


class Ranker:
    """Ranks all the posts for a topic."""

    def __init__(self, posts: list[Document]) -> None:
        statistics = TermStatistics()
        for post in posts:
            statistics.observe(Words(post, TOKENIZER).counts.keys())
        self._columns = {stem: index for index, stem in enumerate(statistics.frequencies)}
        cells = []
        for row, post in enumerate(posts):
            vector = Vector(Words(post, TOKENIZER), statistics)
            for stem, weight in vector.weights.items():
                cells.append((weight / vector.length, row, self._columns[stem]))
        values, *coordinates = zip(*cells, strict=True)
        self._matrix = sparse.csc_array((values, coordinates))

    def best_unseen(self, topic: Topic, seen: list[int]) -> np.ndarray:
        stems = [TOKENIZER.tokens(word)[0].stem for word in topic.terms]
        columns = [self._columns[stem] for stem in stems if stem in self._columns]
        weights = np.array(list(topic.terms.values()))
        scores = self._matrix[:, columns] @ weights[: len(columns)]
        scores[seen] = 0
        return np.argsort(-scores)[:50]


def draw_reading(groups: list[str], liked: list[str], chance: random.Random) -> list[int]:
    """Returns the numbers of the posts that a reader has seen, in the order of reading."""
    seen = []
    for liked_group in liked:
        members = [number for number, group in enumerate(groups) if group == liked_group]
        seen += chance.sample(members, 40)
    seen += chance.sample(range(len(groups)), 40)
    seen = list(dict.fromkeys(seen))
    chance.shuffle(seen)
    return seen


def report_thresholds(readers: list[list[ReadDocument]]) -> None:
    for threshold in (0.01, 0.03, 0.05, 0.1, 0.2, 0.5):
        sizes = []
        for reads in readers:
            clusters, _ = cluster_reads(reads, TermStatistics(), TOKENIZER, threshold)
            sizes.append([len(cluster.members) for cluster in clusters] or [0])
        count = fmean(map(len, sizes))
        largest = fmean(map(max, sizes))
        mean = fmean(map(fmean, sizes))
        figures = f"{count:.0f} clusters, largest {largest:.0f}, mean {mean:.1f}"
        print(f"Threshold {threshold}: {figures}")


def main() -> None:
    rows = read_rows(sys.argv[1])
    posts = [row_document(row) for row in rows]
    groups = [row["labels"][0] for row in rows]
    ranker = Ranker(posts)
    recovered = []
    precisions = []
    readers = []
    for seed in range(20):
        chance = random.Random(seed)
        liked = chance.sample(sorted(set(groups)), 4)
        seen = draw_reading(groups, liked, chance)
        reads = [
            ReadDocument(key=str(number), document=posts[number], times=[600 * turn])
            for turn, number in enumerate(seen)
        ]
        readers.append(reads)
        found = []
        for topic in find_topics(reads, TermStatistics(), TOKENIZER)[:6]:
            found.append([groups[number] for number in ranker.best_unseen(topic, seen)])
        commonest = {Counter(best).most_common(1)[0][0] for best in found}
        recovered.append(len(commonest & set(liked)) / len(liked))
        precisions.append(fmean(group in liked for best in found for group in best))
    print(f"Groups recovered: {fmean(recovered):.1%}.")
    print(f"Found posts that belong to them: {fmean(precisions):.1%}.")
    report_thresholds(readers)


if __name__ == "__main__":
    main()
