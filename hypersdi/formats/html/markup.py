"""HTML taken whole, for fragments and newsletters, where an article extractor finds nothing."""

import re
from collections.abc import Callable
from html import escape, unescape

import lxml.html
import nh3
from lxml import etree
from lxml.html import HtmlElement

from hypersdi.formats.addresses import web_address
from hypersdi.formats.text import MAX_TEXT, paragraphs, printable

_HIDDEN = frozenset({"head", "script", "style", "template", "noscript", "svg", "xml", "title"})
_INVISIBLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_TARGET = re.compile(r'<a href="([^"]+)"')
BLOCKS = frozenset(
    """address article aside blockquote br caption center dd details div dl dt figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol option p pre section summary table td
    th tr ul""".split()
)
_READABLE = set(
    """a b blockquote br code dd div dl dt em h1 h2 h3 h4 h5 h6 hr i li ol p pre strong sub sup
    table td th tr ul""".split()
)


def sanitised(html: str, base: str | None) -> str:
    """Strips markup down to its structure and its http(s) links.

    Images go too, since loading one would tell its host who is reading.
    """

    def resolved(tag: str, attribute: str, value: str) -> str | None:
        return web_address(value, base) if attribute == "href" else value

    clean = nh3.clean(
        printable(html),
        tags=_READABLE,
        clean_content_tags=set(_HIDDEN),
        attributes={"a": {"href"}, "*": set()},
        attribute_filter=resolved,
        url_schemes={"http", "https"},
    ).strip()
    if len(clean) <= MAX_TEXT:
        return clean
    return f"{nh3.clean(clean[:MAX_TEXT])}<p>[The rest is too long to show.]</p>"


def link_targets(html: str) -> list[str]:
    """Returns the addresses to which sanitised markup links, each once."""
    return list(dict.fromkeys(map(unescape, _TARGET.findall(html))))


def relinked(html: str, attributes_for: Callable[[str], dict[str, str]]) -> str:
    """Gives each link of sanitised markup new attributes in the place of its address."""

    def rewritten(link: re.Match[str]) -> str:
        attributes = attributes_for(unescape(link[1]))
        return "<a " + " ".join(f'{name}="{escape(value)}"' for name, value in attributes.items())

    return _TARGET.sub(rewritten, html)


def parse_html(html: str) -> HtmlElement:
    # Old pages leave hundreds of tags open. Without huge_tree, all that follows would be dropped.
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    tree = etree.fromstring(printable(html).encode(), parser)
    if tree is None:
        return parser.makeelement("html")
    # Without a <body> tag, libxml2 leaves elements unknown to it, such as <main>, in the head.
    strays = [element for element in tree.iterfind("head/*") if element.tag in BLOCKS]
    if strays:
        body = tree.find("body")
        if body is None:
            body = etree.SubElement(tree, "body")
        body[:0] = strays
    return tree


def is_hidden(element: HtmlElement) -> bool:
    if element.tag in _HIDDEN:
        return True
    # A body that is hidden is only waiting for a script to show it.
    return element.tag != "body" and bool(_INVISIBLE.search(element.get("style", "")))


def blank_out(element: HtmlElement) -> None:
    """Leaves an empty element in its place. To remove many siblings would take quadratic time."""
    element.clear(keep_tail=True)
    element.tag = "span"


def element_text(root: HtmlElement) -> str:
    parts = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in BLOCKS:
            parts.append("\n")
        if event == "end":
            parts.append(_flowed(element.tail) if element is not root else "")
        elif is_hidden(element):
            walk.skip_subtree()
        elif element.tag == "pre":
            parts.append(element.text or "")
        else:
            parts.append(_flowed(element.text))
    return paragraphs("".join(parts))


def html_text(html: str) -> str:
    return element_text(parse_html(html))


def _flowed(text: str | None) -> str:
    return (text or "").replace("\n", " ").replace("\r", " ")
