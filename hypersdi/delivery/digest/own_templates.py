"""Adds to what a home's own template has made of a digest whatever it must not leave out.

A notice or a report counts as sent with its digest, and so would never come again.
"""

import re
from collections.abc import Sequence
from html import unescape

from jinja2 import Template

from hypersdi.delivery.digest.amended import AmendedPaper
from hypersdi.delivery.digest.items import DigestItem

_PAGE = re.compile(r"(.*?<body\b[^>]*>|)(.*?)(</body\b.*|\Z)", re.DOTALL | re.IGNORECASE)


def completed(
    body: str,
    frame: Template,
    papers: Sequence[AmendedPaper],
    items: Sequence[DigestItem],
    digest_url: str,
) -> str:
    """Frames a mail's text or HTML with the notices and the further reports that it lacks."""
    shown = " ".join(f"{body} {unescape(body)}".split())
    untold = [paper for paper in papers if paper.label not in shown or paper.title not in shown]
    links = {
        other.url or f"{digest_url}/{other.document_id}": other
        for item in items
        for other in item.other_reports
    }
    # One link may be the start of another.
    unlinked = {
        url: other
        for url, other in links.items()
        if not re.search(rf"{re.escape(url)}(?!\w)", shown)
    }
    if not untold and not unlinked:
        return body
    _, start, content, end, _ = _PAGE.split(body, maxsplit=1)
    return start + frame.render(content=content, papers=untold, reports=unlinked) + end
