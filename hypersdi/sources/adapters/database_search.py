"""Reads the pages of one search in an online database, and keeps track of how far it came."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from http import HTTPStatus
from urllib.parse import urljoin

from hypersdi.document import Document
from hypersdi.errors import FetchError, FormatError
from hypersdi.formats.records.mapping import Answer, Mapping, read_answer
from hypersdi.formats.records.paper import with_record
from hypersdi.formats.records.spelling import Citations
from hypersdi.net.fetcher import Request
from hypersdi.sandbox import SandboxCall
from hypersdi.sources.adapters.contract import Poll, short_hash
from hypersdi.sources.adapters.remote_citations import CITES
from hypersdi.sources.addresses import fill_slots

_LEAST_REMEMBERED = 500
_IDS_AT_ONCE = 200
_EMPTY_PAGE_TRIES = 3
_PATIENCE = timedelta(days=14)
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@dataclass(slots=True)
class Progress:
    """How far a search has come. It is kept in the cursor, so its dates are ISO text."""

    read_on: str
    """When it was last read to its end or, before that, first tried."""
    is_first: bool = True
    is_unfinished: bool = False
    """Whether it broke off, so that unread records may lie below known ones."""
    owed: dict[str, str] = field(default_factory=dict)
    """Ids that were listed but whose records have not come, each with the day of listing."""


class Search:
    """What it has read stays in `documents`, even if it then fails."""

    def __init__(
        self, poll: Poll, mapping: Mapping, query: str, earlier: list[str], progress: Progress
    ) -> None:
        self.documents: list[Document] = []
        self.warnings: list[str] = []
        self._poll = poll
        self._mapping = mapping
        self._query = query
        self._earlier = dict.fromkeys(earlier)
        self._progress = progress
        self._listed: dict[str, None] = {}
        self._today = poll.now.date()
        read_on = min(date.fromisoformat(progress.read_on), self._today)
        self._since = read_on - timedelta(days=mapping.window_days)

    async def read(self) -> None:
        """Reads what is new, and moves the progress on once it has come to the end."""
        citations = self._mapping.search.citations
        if citations and self._query.startswith(CITES):
            await self._read_citing(self._query.removeprefix(CITES), citations)
        else:
            await self._read_results()

    async def _read_citing(self, doi: str, citations: Citations) -> None:
        own_id = await self._look_up(doi, citations)
        if not own_id:
            self.warnings.append(f"the database does not know the cited paper {doi}")
            return
        self._query = citations.query.replace("{term}", own_id)
        try:
            await self._read_results()
        finally:
            self.documents = [_citing(document, doi) for document in self.documents]

    async def _look_up(self, doi: str, citations: Citations) -> str:
        """Returns the database's id for a DOI. Of an id that is an address, it is the last part."""
        address = urljoin(self._poll.address, fill_slots(citations.lookup, doi=doi))
        mapping = Mapping.model_validate({"ids": citations.id, "error": self._mapping.error})
        try:
            answer = await self._ask(address, mapping)
        except FetchError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return ""
            raise
        return answer.ids[0].rpartition("/")[2] if answer.ids else ""

    async def _read_results(self) -> None:
        progress = self._progress
        may_stop_early = self._mapping.newest_first and not progress.is_unfinished
        owed_before = list(progress.owed)
        progress.is_unfinished = True
        async for answer in self._pages():
            is_repeated = self._listed.keys() >= set(_hashes(answer))
            if is_repeated:
                break
            await self._take(answer)
            if may_stop_early and self._ends_in_old_news(answer):
                break
        progress.read_on = self._today.isoformat()
        progress.is_first = progress.is_unfinished = False
        await self._collect(owed_before)
        self._check_owed()

    def remembered(self) -> list[str]:
        """Returns the hashes of the records that need not be read again, the latest first."""
        hashes = list(self._listed | self._earlier)
        if self._progress.is_unfinished:
            return hashes
        return hashes[: len(self._listed) + _LEAST_REMEMBERED]

    def _is_new(self, key: str) -> bool:
        return key not in self._earlier and key not in self._listed

    async def _take(self, answer: Answer) -> None:
        by_hash = {_hash_of(document): document for document in answer.documents}
        self.documents += [document for key, document in by_hash.items() if self._is_new(key)]
        new_ids = [record_id for record_id in answer.ids if self._is_new(short_hash(record_id))]
        await self._collect([each for each in new_ids if each not in self._progress.owed])
        self._listed.update(dict.fromkeys(_hashes(answer)))

    def _ends_in_old_news(self, answer: Answer) -> bool:
        """Tells whether a page ends in a known record, below which none can still turn up."""
        if _hashes(answer)[-1] not in self._earlier:
            return False
        if not self._mapping.arrives_late:
            return True
        published = answer.documents[-1].published if answer.documents else None
        return published is not None and published.date() < self._since

    async def _collect(self, record_ids: list[str]) -> None:
        """Fetches the records of these ids. Those that the answer leaves out are owed."""
        paths = {"ids": "", "next": "", "total": "", "error": self._mapping.details_error}
        mapping = self._mapping.model_copy(update=paths)
        owed = self._progress.owed
        for start in range(0, len(record_ids), _IDS_AT_ONCE):
            wanted = record_ids[start : start + _IDS_AT_ONCE]
            details = fill_slots(mapping.details, ids=",".join(wanted))
            documents = (await self._ask(urljoin(self._poll.address, details), mapping)).documents
            self.documents += documents
            came = {document.id for document in documents}
            for record_id in wanted:
                # A mapping's records need not bear the ids under which they are listed.
                if record_id in came or len(documents) >= len(wanted):
                    owed.pop(record_id, None)
                else:
                    owed.setdefault(record_id, self._today.isoformat())

    def _check_owed(self) -> None:
        """Fails while records are owed. One that stays away may be deleted, and is given up."""
        owed = self._progress.owed
        last_day = (self._today - _PATIENCE).isoformat()
        given_up = [record_id for record_id, day in owed.items() if day < last_day]
        for record_id in given_up:
            del owed[record_id]
        if given_up:
            self.warnings.append(f"these listed records never came: {', '.join(given_up)}")
        if owed:
            example = next(iter(owed))
            raise FormatError(f"it has not sent {len(owed)} of its records, such as {example}")

    async def _pages(self) -> AsyncIterator[Answer]:
        mapping = self._mapping
        address = fill_slots(self._poll.address, query=self._query)
        is_numbered = "{page}" in address or "{offset}" in address
        offset = total = 0
        cursor = mapping.first_cursor
        for page in range(mapping.first_page, mapping.first_page + mapping.pages):
            page_address = fill_slots(address, page=page, offset=offset, cursor=cursor)
            answer = await self._page(page_address, offset, total)
            yield answer
            offset += len(answer.ids or answer.documents)
            total = answer.total or total
            cursor = answer.next
            has_next = bool(answer.next) if mapping.next else is_numbered
            if not has_next or 0 < total <= offset:
                return
            if mapping.next and "{cursor}" not in address:
                address = urljoin(address, answer.next)
        has_caught_up = mapping.newest_first and not self._earlier.keys().isdisjoint(self._listed)
        is_archive = mapping.newest_first and self._progress.is_first
        if not has_caught_up and not is_archive:
            self.warnings.append(f"only its first {offset} results were read, so narrow it")

    async def _page(self, address: str, offset: int, total: int) -> Answer:
        """Asks for a page, and again if it is empty although more results were promised."""
        for _ in range(_EMPTY_PAGE_TRIES):
            answer = await self._ask(address, self._mapping)
            total = answer.total or total
            if answer.ids or answer.documents or offset >= total:
                return answer
        raise FormatError(f"it sent an empty page after {offset} of {total} results")

    async def _ask(self, address: str, mapping: Mapping) -> Answer:
        poll = self._poll
        url = fill_slots(
            address,
            since=self._since,
            days=(self._today - self._since).days,
            password=poll.login.password,
            email=poll.contact,
        )
        request = Request(url=url, trusted_url=poll.typed_address)
        if mapping.post_above is not None and len(url) > mapping.post_above:
            path, _, parameters = url.partition("?")
            request = replace(request, url=path, body=parameters.encode(), headers=_FORM)
        response = await poll.fetcher.get(request)
        return await SandboxCall(
            read_answer, response.body, response.content_type, poll.address, mapping
        )


def _citing(document: Document, doi: str) -> Document:
    references = document.paper.references if document.paper else ()
    return with_record(document, references=dict.fromkeys([f"doi:{doi}", *references]))


def _hashes(answer: Answer) -> list[str]:
    return [*map(_hash_of, answer.documents), *map(short_hash, answer.ids)]


def _hash_of(document: Document) -> str:
    return short_hash(document.id or document.url or f"{document.title} {document.text}")
