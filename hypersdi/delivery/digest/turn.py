"""What is due when a user's turn comes."""

from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session

from hypersdi.accounts.users import zone_of
from hypersdi.delivery.digest.amended import AmendedPaper, untold_papers
from hypersdi.delivery.digest.flood_warnings import Flood, floods_of
from hypersdi.delivery.digest.near_misses import Search, seek_near_misses
from hypersdi.delivery.digest.selection import Candidate
from hypersdi.delivery.digest.unsent import (
    names_and_schedules,
    unmailed_changes,
    unsent_candidates,
    waiting_notes,
)
from hypersdi.delivery.message import Changes
from hypersdi.delivery.timing import takes_digests
from hypersdi.settings import Settings
from hypersdi.store.tables.people import User


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    user: User
    candidates: list[Candidate]
    changes: Changes
    amended: list[AmendedPaper]
    notes: list[str]
    floods: list[Flood]
    search: Search
    next_digest_at: datetime

    @property
    def has_news(self) -> bool:
        return bool(self.candidates or self.changes or self.amended or self.search.offers)

    @property
    def is_mailed(self) -> bool:
        """A group gets no mail, since its members have rows of their own."""
        return self.has_news and not self.user.is_group


def turn_of(
    session: Session,
    user: User,
    settings: Settings,
    now: datetime,
    *,
    everything: bool,
    has_extras: bool,
    has_quiet_orders: bool,
) -> Turn | None:
    """Reads what is due for a user. Returns None if there is nothing to send or to note.

    Without `has_extras`, it does not look for changed pages, amended papers or notes.
    """
    zone = zone_of(user)
    names, schedules = names_and_schedules(session, user, settings)
    due = [
        order_id
        for order_id, schedule in schedules.items()
        if everything or schedule.is_due(user.digest_considered_at, now, zone)
    ]
    if not (user.is_group or takes_digests(user, now)):
        due = []
    candidates = unsent_candidates(session, user, names, due) if due else []
    # What concerns a group's orders goes to its members or, with review, to its librarian.
    is_passed_on = user.is_group and not user.is_reviewed
    judged = {key: names[key] for key in due if key and not is_passed_on}
    floods = []
    if candidates:
        scheduled = {key: (name, schedules[key]) for key, name in judged.items()}
        floods = floods_of(session, user, scheduled, len(candidates), settings, now)
    search = Search()
    if judged and has_quiet_orders:
        search = seek_near_misses(session, user, judged, settings, now)
    turn = Turn(
        user=user,
        candidates=candidates,
        floods=floods,
        search=search,
        changes=unmailed_changes(session, user) if has_extras and None in due else [],
        amended=untold_papers(session, user.id) if has_extras and due else [],
        notes=waiting_notes(session, user) if has_extras else [],
        next_digest_at=min(schedule.next_after(now, zone) for schedule in schedules.values()),
    )
    has_work = turn.has_news or search.postponed or user.digest_failed_at
    return turn if has_work or now >= user.next_digest_at else None
