"""Relevance feedback: a profile as its owner wrote it, plus examples, gives the profile in force.

Nothing else goes in, so a rating that is changed or withdrawn leaves no trace, and a restart
changes nothing.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.linalg import toeplitz

from hypersdi.learning.example import Example, liking, remembered_by
from hypersdi.learning.expansion.expand import with_expansion
from hypersdi.learning.logistic import pulls
from hypersdi.learning.matrix import ExampleMatrix
from hypersdi.learning.trust import learned_trust
from hypersdi.matching.chance import ODDS_PER_SHARE, Sums, evidence
from hypersdi.matching.constants import CONSTANTS
from hypersdi.matching.learned import READINGS, Reading, Taught
from hypersdi.matching.odds import Odds
from hypersdi.matching.profile import MAX_TERMS as MOST_TERMS_ALLOWED
from hypersdi.matching.profile import Profile, added
from hypersdi.matching.scoring import labels_by_key
from hypersdi.text.arrays import Indices, Numbers
from hypersdi.text.meaning import Meaning
from hypersdi.text.tokenizer import Tokenizer

MAX_TERMS = 300
"""Or one for each example, if there are more."""

_NEUTRAL_IMPORTANCE = 0.3
_LEAST_WEIGHT = 0.005


def learn(original: Profile, examples: Sequence[Example], tokenizer: Tokenizer) -> Profile:
    """Returns the profile that the examples teach. They are in the order in which they were rated.

    An expansion that was made for another reading than theirs is left out, but for its rarities.
    """
    expansion = original.expansion
    learned = replace(original, expansion=expansion.rarities_only()) if expansion else original
    if examples:
        learned = _Ratings(learned, examples[-remembered_by(original) :], tokenizer).learned()
    if expansion and expansion.reading == learned.reading:
        return with_expansion(learned, expansion, tokenizer)
    return learned


class _Ratings:
    def __init__(self, profile: Profile, examples: Sequence[Example], tokenizer: Tokenizer) -> None:
        self._profile = profile
        self._examples = examples
        self._terms = list(labels_by_key(profile, tokenizer).values())
        self._table = ExampleMatrix(examples, self._terms, tokenizer)
        likings = np.array([liking(example.rating) for example in examples])
        # A middling rating says the same as a firm one, less loudly.
        self._wanted = (np.sign(likings - 0.5) + 1) / 2
        self._importance = np.maximum(np.abs(2 * likings - 1), _NEUTRAL_IMPORTANCE)
        # Interests drift. The criteria by which a strict alert is screened hardly do.
        half_life = CONSTANTS.half_life if profile.threshold == "auto" else np.inf
        self._recency = 0.5 ** (np.arange(len(examples))[::-1] / half_life)

    def learned(self) -> Profile:
        profile = self._profile
        if profile.threshold == "auto" and not profile.chosen_reading and len(self._terms) > 1:
            profile = _read_as(profile, max(READINGS, key=self._support))
        trust = learned_trust(profile.trust, self._examples, self._recency)
        return replace(profile, taught=self._taught(profile), trust=trust)

    def _support(self, reading: Reading) -> float:
        """Returns how well a reading's prior alone explains the ratings, as a log likelihood."""
        odds, from_prior, _ = self._before(_read_as(self._profile, reading))
        expected = odds.prior.bias + from_prior
        likelihoods = self._wanted * expected - np.logaddexp(0, expected)
        loyalty = odds.prior.loyalty if reading == self._profile.reading else 0
        return float(likelihoods @ (self._importance * self._recency)) + loyalty

    def _before(self, profile: Profile) -> tuple[Odds, Numbers, Numbers]:
        """Returns the prior's evidence for each example, and what earlier teaching adds."""
        odds = Odds(profile, self._terms)
        parts = np.array([*map(odds.parts, self._terms)]).reshape(-1, len(Sums._fields))
        shares = self._table.matrix[:, self._table.own_columns]
        sums = Sums(*(shares @ parts).T)._replace(coverage=(shares != 0) @ parts[:, -1])
        head_starts = [it.head_start * (it.reading == profile.reading) for it in self._examples]
        from_prior = evidence(odds.prior, sums, np.zeros(1)) + head_starts
        return odds, from_prior, ODDS_PER_SHARE * sums.taught

    def _taught(self, profile: Profile) -> Taught:
        """Fits Bayesian logistic regression around the prior, whose own weight is one feature."""
        table = self._table
        odds, from_prior, from_earlier = self._before(profile)
        expected = odds.bias + odds.weight * from_prior + from_earlier

        importance = self._importance
        spread = odds.prior.variances if odds.decides else CONSTANTS.ranking
        if not odds.decides:
            # Few records of a screening are wanted, and they say most. So both kinds count alike,
            # and the log odds that this adds are allowed for.
            share = (self._wanted.sum() + 1) / (len(self._wanted) + 2)
            importance = importance / 2 / (self._wanted * share + (1 - self._wanted) * (1 - share))
            expected += np.log((1 - share) / share)

        model, points = _points(self._examples)
        other_kernel = (
            spread.bias
            + spread.prior_weight * np.outer(from_prior, from_prior)
            + spread.meaning * points @ points.T
        )
        # Two ratings bear on each other less the further apart they are.
        nearness = toeplitz(self._recency[::-1])

        def fit(variances: Numbers) -> tuple[Numbers, Numbers]:
            scaled = table.matrix @ sparse.diags_array(variances)
            kernel = ((scaled @ table.matrix.T).toarray() + other_kernel) * nearness
            duals = self._recency * pulls(kernel, expected, self._wanted, importance)
            return scaled.T @ duals / ODDS_PER_SHARE, duals

        variances = np.full(table.matrix.shape[1], spread.word, float)
        variances[table.own_columns[[term in profile.pinned for term in self._terms]]] = 0
        weights, duals = fit(variances)
        # The words that there is room for must also do the work of those that are left out.
        new_columns = self._largest_new(weights)
        is_kept = np.zeros(len(weights), bool)
        is_kept[table.own_columns] = is_kept[new_columns] = True
        if not is_kept.all():
            weights, duals = fit(variances * is_kept)

        columns = np.concatenate([table.own_columns, new_columns])
        terms = [*self._terms, *table.spellings(new_columns)]
        parts = zip(terms, weights[columns].round(3).tolist(), strict=True)
        earlier = profile.taught
        prior_weight = odds.weight + spread.prior_weight * float(duals @ from_prior)
        return Taught(
            terms=added(earlier.terms, {term: part for term, part in parts if part}),
            bias=round(earlier.bias + spread.bias * float(duals.sum()), 4),
            meaning=_moved(earlier.meaning, model, spread.meaning * duals @ points),
            prior_weight=round(max(prior_weight, 0.0), 4),
            reading=earlier.reading,
        )

    def _largest_new(self, weights: Numbers) -> Indices:
        """Returns the columns of the new terms that the profile has room for."""
        sizes = np.abs(weights)
        sizes[self._table.own_columns] = 0
        candidates = np.flatnonzero(sizes >= _LEAST_WEIGHT)
        ranking = np.argsort(-sizes[candidates], kind="stable")
        held = len(self._profile.terms)
        room = max(max(MAX_TERMS, len(self._examples)) - held, MAX_TERMS // 4)
        return candidates[ranking[: min(room, MOST_TERMS_ALLOWED - held)]]


def _read_as(profile: Profile, reading: Reading) -> Profile:
    if reading == profile.reading:
        return profile
    return replace(profile, taught=replace(profile.taught, reading=reading))


def _points(examples: Sequence[Example]) -> tuple[str, Numbers]:
    """Returns the latest model among the examples, and a row for each: its meaning, or zeros."""
    latest = next((example.meaning for example in reversed(examples) if example.meaning), None)
    if not latest:
        return "", np.zeros((len(examples), 0))
    points = np.zeros((len(examples), len(latest.point)))
    for row, example in enumerate(examples):
        if example.meaning and example.meaning.model == latest.model:
            points[row] = example.meaning.point
    return latest.model, points


def _moved(earlier: Meaning | None, model: str, change: Numbers) -> Meaning | None:
    if not model:
        return earlier
    return Meaning.of(model, change + (earlier.point if earlier and earlier.model == model else 0))
