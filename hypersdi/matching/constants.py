"""The constants that shape delivery. `benchmarks/fitting.py` writes their values.

The manual has the formula in which they stand, under "The chance".
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Variances:
    """How far ratings are expected to move each part of the log odds."""

    bias: float
    prior_weight: float
    word: float
    meaning: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Prior:
    """What one reading makes of a document before any rating, in log odds."""

    bias: float
    """For a document that holds nothing of the order."""
    typed: float
    """The most that the typed terms' share of a document adds."""
    typed_scale: float
    """The share at which they add three quarters of that."""
    coverage: float
    """For holding all the typed terms, each by its rarity."""
    expansion: float
    """For being as like the samples as they are like each other."""
    expansion_bias: float
    """What every document loses once there is an expansion to show its topic."""
    most_from_expansion: float
    query_meaning: float
    """For meaning just what the query means."""
    meaning_bias: float
    """What every document loses where there is a meaning model."""
    knee: float
    """The evidence beyond which more says less."""
    slope: float
    """How much less."""
    loyalty: float
    """The log odds that ratings must bring against it, where a query's form suggests it."""
    variances: Variances


@dataclass(frozen=True, slots=True, kw_only=True)
class Constants:
    any: Prior
    together: Prior
    strict_bias: float
    """What a document gains by meeting the conditions of a strict alert."""
    least_evidence: float
    """What a document needs in its favour, however much an order has been taught to like."""
    sample_share: float
    """The typed terms' share of a match from which an `any` order takes it as a sample."""
    best_share: float
    """The share of all documents that a `together` order takes as samples."""
    samples_to_halfway: float
    """So many samples give an expansion half its weight."""
    expansion_meaning: float
    """The part of an expansion that goes to the samples' meaning, where there is a model."""
    lone_word: float
    """What a word of a phrase that was typed without quotes loses where it stands alone."""
    ranking: Variances
    """For an order whose chances only rank."""
    half_life: float
    """After so many later ratings, one counts half for an automatic order."""


CONSTANTS = Constants(
    any=Prior(
        bias=-1.425,
        typed=3.4,
        typed_scale=0.32,
        coverage=0.0,
        expansion=1.9,
        expansion_bias=-1.0,
        most_from_expansion=2.85,
        query_meaning=4.0,
        meaning_bias=-0.7,
        knee=4.0,
        slope=1.0,
        loyalty=7.0,
        variances=Variances(bias=0.1, prior_weight=0.005, word=80.0, meaning=21.0),
    ),
    together=Prior(
        bias=-5.1,
        typed=0.6,
        typed_scale=0.3,
        coverage=4.5,
        expansion=2.6,
        expansion_bias=-0.8,
        most_from_expansion=4.0,
        query_meaning=6.08,
        meaning_bias=-1.9,
        knee=4.8,
        slope=0.6,
        loyalty=10.0,
        variances=Variances(bias=0.3, prior_weight=0.01, word=20.0, meaning=8.0),
    ),
    strict_bias=1.5,
    least_evidence=0.3,
    sample_share=0.15,
    best_share=0.00231,
    samples_to_halfway=2.0,
    expansion_meaning=0.25,
    lone_word=0.9,
    ranking=Variances(bias=2.0, prior_weight=1.0, word=5.0, meaning=2.0),
    half_life=200.0,
)
