"""Reads a watched page as lines: one for each paragraph, row of a table, or card."""

import re
from typing import NamedTuple

from cssselect import SelectorError
from lxml import etree
from lxml.cssselect import CSSSelector
from lxml.etree import XPathError
from lxml.html import HtmlElement

from hypersdi.errors import FormatError, InputError
from hypersdi.formats.html.markup import BLOCKS, element_text, is_hidden, parse_html
from hypersdi.formats.html.page import HTML_TYPES, parse_page
from hypersdi.formats.text import decode_markup, one_line, printable, single_spaced

MAX_TEXT = 300_000
MAX_SELECTOR = 5000
HEADING_MARK = "\t"
"""Starts a line that names what follows it."""

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "caption", "dt", "summary"})
_CARDS = frozenset({"li", "div", "article", "section"})
_MOST_CELLS = 40
_MOST_LINES_OF_CARD = 5
_CLUTTER = re.compile(
    r"(?:^|[\s_-])(?:ads?|adverts?|advertisements?|adsbygoogle|sponsored"
    r"|cookies?[_-]?(?:banner|bar|consent|notice)|(?:hit|view|visitor)s?[_-]?counter)(?:$|[\s_-])"
)


class Snapshot(NamedTuple):
    title: str
    text: str


def check_selector(selector: str) -> str:
    """Returns the CSS selector tidied, or raises if it is wrong. It may be empty."""
    selector = single_spaced(printable(selector))
    if len(selector) > MAX_SELECTOR:
        raise InputError(f"a CSS selector may have {MAX_SELECTOR:,} characters")
    try:
        if selector:
            CSSSelector(selector, translator="html")
    except (SelectorError, XPathError, RecursionError) as error:
        raise InputError(f"the CSS selector is wrong: {error}") from None
    return selector


def take_snapshot(body: bytes, content_type: str, selector: str) -> Snapshot:
    """Reads the selected elements, or else the whole page, without menus and adverts."""
    if not is_html(content_type):
        page = parse_page(body, content_type, None)
        return Snapshot(page.document.title, page.whole_text[:MAX_TEXT])
    tree = parse_html(decode_markup(body, content_type))
    title = one_line(tree.findtext(".//title") or "")
    page_length = len(tree.text_content())
    lines = []
    for part in _selected(tree, selector):
        for element in list(part.iterdescendants("*")):
            if _is_clutter(element, page_length) or (not selector and _is_menu(element)):
                element.drop_tree()
        lines += _LineReader().read(part)
    return Snapshot(title, "\n".join(lines)[:MAX_TEXT])


def plain_text(body: bytes, content_type: str, selector: str) -> str:
    """Reads the selected elements of an HTML page as plain text, without their margins."""
    parts = _selected(parse_html(decode_markup(body, content_type)), selector)
    for part in parts:
        for margin in list(part.iterdescendants("nav", "aside", "footer")):
            margin.clear(keep_tail=True)
    return "\n".join(map(element_text, parts))


def is_html(content_type: str) -> bool:
    return not content_type or content_type.lower().startswith(HTML_TYPES)


class _LineReader:
    """Collects an element's lines, and joins those that only make sense together."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._pending: list[str] = []
        self._starts: list[int] = []
        """For each open block, the number of lines before it."""
        self._last_row_start = -1
        self._open_pres = 0

    def read(self, root: HtmlElement) -> list[str]:
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            is_shown = not is_hidden(element) and element.get("hidden") in (None, "until-found")
            if event == "start" and is_shown:
                self._open(element)
            elif event == "start":
                walk.skip_subtree()
            elif is_shown:
                self._close(element)
            if event == "end" and element is not root:
                self._add(element.tail)
        self._end_line()
        return self._lines

    def _open(self, element: HtmlElement) -> None:
        if element.tag in BLOCKS:
            self._end_line()
            self._starts.append(len(self._lines))
        if element.tag == "pre":
            self._open_pres += 1
        elif element.tag == "img":
            self._add(f" {element.get('alt', '')} ")
        elif element.tag == "input" and element.get("type") in ("submit", "button"):
            self._add(f" {element.get('value', '')} ")
        self._add(element.text)

    def _close(self, element: HtmlElement) -> None:
        if element.tag not in BLOCKS:
            return
        self._end_line()
        start = self._starts.pop()
        count = len(self._lines) - start
        if element.tag == "pre":
            self._open_pres -= 1
        elif element.tag == "td" and not count and _is_in_row_with_text(element):
            # An empty cell keeps the others in their columns.
            self._lines.append("–")
        elif count == 1 and _is_heading(element):
            self._lines[start] = HEADING_MARK + self._lines[start].lstrip()
        elif count and self._last_row_start < start and _is_row(element, count):
            self._lines[start:] = [" | ".join(line.lstrip() for line in self._lines[start:])]
            self._last_row_start = start

    def _add(self, text: str | None) -> None:
        first, *others = (text or "").split("\n") if self._open_pres else [text or ""]
        self._pending.append(first)
        for line in others:
            self._end_line()
            self._pending.append(line)

    def _end_line(self) -> None:
        line = single_spaced(printable("".join(self._pending)))
        self._pending.clear()
        if line:
            self._lines.append(line)


def _is_in_row_with_text(cell: HtmlElement) -> bool:
    row = cell.getparent()
    return len(row) <= _MOST_CELLS and bool(row.text_content().strip())


def _is_heading(element: HtmlElement) -> bool:
    """Tells whether an element is a heading, or a paragraph in bold that serves as one."""
    if element.tag != "p" or len(element) != 1:
        return element.tag in _HEADINGS
    has_other_text = (element.text or "").strip() or (element[0].tail or "").strip()
    return element[0].tag in ("b", "strong") and not has_other_text


def _is_row(element: HtmlElement, lines: int) -> bool:
    """Tells whether an element is one record: a table's row, or one of several like cards."""
    if element.tag == "tr":
        # A table that lays out the page has whole articles in its cells.
        return lines <= min(_MOST_CELLS, len(element) + _MOST_LINES_OF_CARD)
    if element.tag == "li":
        return lines <= _MOST_LINES_OF_CARD
    if element.tag not in _CARDS or not 1 < lines <= _MOST_LINES_OF_CARD:
        return False
    neighbours = (element.getprevious(), element.getnext())
    return any(other is not None and _kind(other) == _kind(element) for other in neighbours)


def _kind(element: HtmlElement) -> list[str]:
    return [element.tag, *element.get("class", "").split()[:1]]


def _is_menu(element: HtmlElement) -> bool:
    """Tells whether an element only leads elsewhere. Opening hours in a footer do not."""
    if element.tag not in ("aside", "footer") or element.get("role") == "alert":
        return bool(element.tag == "nav")
    own_words = " ".join(element.xpath(".//text()[not(ancestor::a|ancestor::h2|ancestor::h3)]"))
    names = element.get("class", "").lower()
    has_own_text = re.search(r"\w", own_words) or re.search("alert|banner|notice", names)
    return not has_own_text and element.find(".//a") is not None


def _is_clutter(element: HtmlElement, page_length: int) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')}".lower()
    # Wrappers of the whole page have such names too, as in "has-ads".
    return bool(_CLUTTER.search(names)) and len(element.text_content()) < 0.8 * page_length


def _selected(tree: HtmlElement, selector: str) -> list[HtmlElement]:
    parts = CSSSelector(selector, translator="html")(tree) if selector else [tree]
    if not parts:
        raise FormatError(f"nothing on the page matches {selector}")
    return list(parts)
