"""Internet mail and news articles. A message with its attachments is one document.

A list's digest is the messages in it.
"""

import re
from dataclasses import replace
from email.message import Message
from email.utils import parseaddr

from hypersdi.document import Document
from hypersdi.errors import FormatError
from hypersdi.formats.dates import parse_date
from hypersdi.formats.format import Format
from hypersdi.formats.language_tags import declared_tag
from hypersdi.formats.mail.alerts.split import split_mail
from hypersdi.formats.mail.bodies import Body, read_bodies, readable_copy
from hypersdi.formats.mail.bounce import is_bounce
from hypersdi.formats.mail.confirmation import asks_confirmation
from hypersdi.formats.mail.digest import digest_messages, is_from_list
from hypersdi.formats.mail.mime import header_text, own_parts, parse_message, raw_header
from hypersdi.formats.text import one_line, paragraphs

_AUTO_REPLY_HEADERS = {
    "Auto-Submitted": r"auto-replied\b",
    "Precedence": r"auto_reply",
    "X-Autoreply": r"(?!no).",
    "X-Autorespond": r".",
}
_AUTO_REPLY_SUBJECT = re.compile(
    r"(auto(matic |-)?reply|out of office( autoreply)?"
    r"|automatische antwort|réponse automatique) ?:",
    re.IGNORECASE,
)
_MAIL_START = re.compile(
    r"(?:Return-Path|Received|Delivered-To|From|To|Subject|MIME-Version|Message-ID|Date"
    r"|X-[\w-]+): ",
    re.IGNORECASE,
)


def read_mail(
    body: bytes, content_type: str | None = None, url: str | None = None, *, split: bool = False
) -> list[Document]:
    """Returns one document, or a digest's messages, or none for an automatic reply or a bounce."""
    message = parse_message(body)
    if is_bounce(message):
        return []
    enclosed = [] if is_automatic_reply(message) else digest_messages(message)
    documents = (
        _digest_documents(message, enclosed) if enclosed else _documents(message, split=split)
    )
    readable = [document for document in documents if document.title or document.text]
    if documents and not readable:
        raise FormatError("the mail has neither a subject nor any readable text")
    return readable


def is_automatic_reply(message: Message) -> bool:
    if message.get_content_type() == "multipart/report" or is_bounce(message):
        return True
    if any(
        re.match(pattern, header_text(raw_header(message, name)), re.IGNORECASE)
        for name, pattern in _AUTO_REPLY_HEADERS.items()
    ):
        return True
    # Exchange marks its replies only as generated, like a newsletter, but they come from no list.
    is_for_many = any(name in message for name in ("List-Id", "List-Unsubscribe", "List-Post"))
    is_reply = any(name in message for name in ("In-Reply-To", "Auto-Submitted"))
    return is_reply and not is_for_many and has_auto_reply_subject(message)


def has_auto_reply_subject(message: Message) -> bool:
    return bool(_AUTO_REPLY_SUBJECT.match(header_text(raw_header(message, "Subject"))))


def _documents(message: Message, *, split: bool = False) -> list[Document]:
    bodies = read_bodies(message)
    document = _document(message, bodies)
    if is_automatic_reply(message) and not asks_confirmation(document):
        return []
    if split and not asks_confirmation(document):
        return split_mail(document, bodies)
    return [document]


def _digest_documents(digest: Message, messages: list[Message]) -> list[Document]:
    """Reads the messages, and what else the digest holds besides a list's contents and footer."""
    others = [part for part in own_parts(digest) if part.get_content_type() != "message/rfc822"]
    if is_from_list(digest) or not digest.is_multipart():
        others = [part for part in others if part.get_filename()]
    cover = _document(digest, [body for part in others for body in read_bodies(part)])
    documents = [
        replace(document, published=document.published or cover.published)
        for message in messages
        for document in _documents(message)
    ]
    return [cover, *documents] if cover.text else documents


def _document(message: Message, bodies: list[Body]) -> Document:
    name, address = parseaddr(raw_header(message, "From")[:1000])
    return Document(
        id=one_line(raw_header(message, "Message-ID")),
        title=header_text(raw_header(message, "Subject")),
        text=paragraphs("\n\n".join(body.text for body in bodies)),
        html=readable_copy(bodies),
        author=header_text(name) or one_line(address),
        published=parse_date(raw_header(message, "Date")),
        declared_language=declared_tag(raw_header(message, "Content-Language")),
        omissions=tuple(body.omission for body in bodies if body.omission),
    )


MAIL = Format(
    name="mail",
    read=read_mail,
    suffixes=(".eml",),
    resembles=lambda sample: bool(_MAIL_START.match(sample.start)),
)
