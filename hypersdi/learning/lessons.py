"""Puts lessons into a profile's one list of terms, and takes them out again."""

from collections.abc import Mapping
from dataclasses import replace

from hypersdi.matching.lesson import NO_LESSON, Lesson
from hypersdi.matching.profile import MAX_TERMS, Profile
from hypersdi.text.terms import key_of
from hypersdi.text.tokenizer import Tokenizer


def with_subject(profile: Profile, subject: Lesson, tokenizer: Tokenizer) -> Profile:
    """Replaces a profile's subject. Each of its words joins the form that the profile has."""
    profile = without_subject(profile)
    if not subject or profile.threshold != "auto":
        return profile
    ranked = sorted(profile.terms, key=lambda term: (term in profile.pinned, profile.terms[term]))
    own = {key.identity: term for term in ranked if (key := key_of(term, tokenizer))}
    parts: dict[str, float] = {}
    for word, part in subject.terms.items():
        key = key_of(word, tokenizer)
        term = own.get(key.identity, word) if key else word
        has_room = term in profile.terms or len(profile.terms) + len(parts) < MAX_TERMS
        if has_room and term not in profile.pinned:
            parts[term] = part
    terms = added(profile.terms, parts)
    return replace(profile, terms=terms, subject=replace(subject, terms=parts))


def without_subject(profile: Profile) -> Profile:
    if not profile.subject:
        return profile
    parts = profile.subject.terms
    terms = added(profile.terms, {term: -parts[term] for term in parts if term in profile.terms})
    kept = {*profile.typed.terms, *profile.pinned, *profile.taught.terms}
    for term in parts.keys() - kept:
        if not terms.get(term):
            terms.pop(term, None)
    return replace(profile, terms=terms, subject=NO_LESSON)


def without_own_lessons(exported: Profile, in_force: Profile, origin: Profile) -> Profile:
    """Takes out of an order's export what its ratings taught, which they will teach again.

    Weights that were edited in the file stay, and so does all that was learned elsewhere.
    """
    if exported.taught != in_force.taught or in_force.taught == origin.taught:
        return exported
    typed = exported.typed.terms
    terms = {}
    for term, weight in exported.terms.items():
        if weight != in_force.terms.get(term) or term in exported.pinned:
            terms[term] = weight
        elif term in origin.terms or term in typed:
            terms[term] = origin.terms[term] if term in origin.terms else typed[term]
    trust = origin.trust if exported.trust == in_force.trust else exported.trust
    return replace(exported, terms=terms, trust=trust, subject=origin.subject, taught=origin.taught)


def added(terms: Mapping[str, float], parts: Mapping[str, float]) -> dict[str, float]:
    # Rounded, so that people read 1.3 and not 1.2999999999999998.
    sums = {term: round(terms.get(term, 0.0) + part, 9) for term, part in parts.items()}
    return {**terms, **sums}
