"""The state of the whole installation, as the administrator's first page shows it."""

from dataclasses import dataclass
from datetime import date, datetime

from hypersdi.collection.documents import count_documents
from hypersdi.delivery import outbox
from hypersdi.ingest import arrivals
from hypersdi.jobs.readiness import Readiness, check_readiness, notice_subject
from hypersdi.jobs.settled_notices import current_notices
from hypersdi.net.mailer import open_mailer
from hypersdi.sources.health import count_failing, documents_by_day
from hypersdi.store.installation import Installation
from hypersdi.store.tables.installation import Notice
from hypersdi.store.tables.mail import MailState
from hypersdi.store.transactions import read_transaction


@dataclass(frozen=True, kw_only=True)
class Overview:
    readiness: Readiness
    notices: list[Notice]
    documents: int
    days: dict[date, int]
    failing: int
    backlog: int
    parked_total: int
    mail_counts: dict[MailState, int]
    destination: str

    @property
    def unsent_total(self) -> int:
        return self.mail_counts[MailState.WAITING] + self.mail_counts[MailState.FAILED]


def overview(installation: Installation, now: datetime) -> Overview:
    readiness = check_readiness(installation, now)
    stall_subjects = {notice_subject(stall.work.name) for stall in readiness.stalls}
    with read_transaction(installation) as session:
        notices = current_notices(session)
        return Overview(
            readiness=readiness,
            # The page would otherwise tell of each stall twice.
            notices=[notice for notice in notices if notice.subject not in stall_subjects],
            documents=count_documents(session),
            days=documents_by_day(session, now),
            failing=count_failing(session),
            backlog=arrivals.count_arrivals(session, parked=False),
            parked_total=arrivals.count_arrivals(session, parked=True),
            mail_counts={state: outbox.count_outgoing(session, state) for state in MailState},
            destination=open_mailer(installation.settings).destination,
        )
