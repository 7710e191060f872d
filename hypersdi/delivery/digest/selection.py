"""Which of a person's matches a digest shows."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

# Each item that a source has placed makes its next one count this much less.
_CROWDING = 0.7
_LEAST_CHANCE_FOR_A_TURN = 0.5


class Candidate(NamedTuple):
    document_id: int
    order: str
    source: str
    chance: float
    verdict: str | None = None
    is_archive: bool = False
    follows_rejection: bool = False


def best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: (-candidate.chance, -candidate.document_id))


def fair_choice(candidates: Iterable[Candidate], limit: int) -> list[Candidate]:
    """Chooses candidates, the most deserving first.

    Orders take turns, so that a busy one cannot crowd out a quiet one. A match that is more likely
    unwanted than wanted gets only a place that is left over.
    """
    ranked = best_first(candidates)
    likely = [candidate for candidate in ranked if candidate.chance >= _LEAST_CHANCE_FOR_A_TURN]
    return [*_in_turns(likely, limit), *ranked[len(likely) :]][:limit]


def _in_turns(ranked: list[Candidate], limit: int) -> list[Candidate]:
    queues: dict[str, dict[str, deque[Candidate]]] = defaultdict(lambda: defaultdict(deque))
    for candidate in ranked:
        queues[candidate.order][candidate.source].append(candidate)
    placed: Counter[tuple[str, str]] = Counter()

    def merit(candidate: Candidate) -> float:
        return candidate.chance * _CROWDING ** placed[candidate.order, candidate.source]

    turns = deque(queues.values())
    chosen: list[Candidate] = []
    while turns and len(chosen) < limit:
        by_source = turns.popleft()
        heads = [queue[0] for queue in by_source.values() if queue]
        if heads:
            best = max(heads, key=merit)
            chosen.append(by_source[best.source].popleft())
            placed[best.order, best.source] += 1
            turns.append(by_source)
    return chosen
