"""Reads a DOI, a PMID, an address or a title, however somebody has pasted it."""

import re
import unicodedata
from dataclasses import dataclass
from html import unescape

from hypersdi.errors import InputError
from hypersdi.formats.addresses import web_address
from hypersdi.formats.identifiers import identifiers_in
from hypersdi.formats.redirectors import unwrapped
from hypersdi.formats.text import typed_line

_LONGEST = 4000
# Soft hyphens and marks without width come along from pages and PDFs.
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-"))
_WRAPPING = "\"'“”‘’«»<>[]() .,;"
_PMID_ALONE = re.compile(r"(\d{1,9})\s*(?:\[(?:pmid|uid)\]?)?", re.IGNORECASE)
_PMID_LABEL = re.compile(
    r"\b(?:pmid|pubmed(?: id)?)\s*[:#=]?\s*(?=\d)"
    # Europe PMC, and PubMed behind a library's proxy, which may spell it with hyphens.
    r"|europepmc\.org/(?:article|abstract)/med/|pubmed[.-]ncbi[.-]nlm[.-]nih[.-]gov[\w.:-]*/",
    re.IGNORECASE,
)
_ARXIV_ALONE = re.compile(r"\d{4}\.\d{4,5}(?:v\d+)?")
_ADDRESS = re.compile(r"https?://[^\s<>\"]+", re.IGNORECASE)
_BARE_ADDRESS = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?]\S*)?")
_PROXIED = re.compile(r"/login\?q?url=(https?:.+)")
_SPACE_AFTER_LABEL = re.compile(r"\b(doi|pmid|arxiv):?\s+", re.IGNORECASE)
_IDENTIFIER_START = re.compile(
    r"[\"“<(]?(?:\d|(?:doi|pmid|arxiv):|https?://|(?:dx\.)?doi\.org/|pubmed\.)", re.IGNORECASE
)
# A closing quote, the middle of a link in Markdown, and PubMed's tag.
_AFTER_IDENTIFIER = re.compile(r"[”’»']+(?=\W*$)|\]\(|\[doi\]", re.IGNORECASE)
# What parts a title from the rest of a citation, or from a site's name in a browser's tab.
_AROUND_TITLE = re.compile(r"[.?!]\s|\s[-–—|·]\s|[\"“”]|\d{4}[a-z]?\)")


@dataclass(frozen=True, slots=True)
class Pasted:
    text: str
    identifiers: tuple[str, ...]
    """As in `doi:10.1000/182`."""
    addresses: tuple[str, ...]

    @property
    def title_guesses(self) -> list[str]:
        """The runs of its parts, longest first. In a citation, one of them is the title."""
        cuts = list(_AROUND_TITLE.finditer(self.text))[:20]
        starts = [0, *(cut.end() for cut in cuts)]
        ends = [*(cut.end() for cut in cuts), len(self.text)]
        runs = {self.text[start:end] for start in starts for end in ends if start < end}
        return sorted(runs, key=len, reverse=True)


def read_pasted(text: str) -> Pasted:
    line = typed_line(text.translate(_INVISIBLE), "a DOI, PMID, address or title", _LONGEST)
    if not line:
        raise InputError("give a DOI, a PMID, an address or a title")
    addresses = _addresses(line)
    identifiers = [name for each in (line, *addresses) for name in _identifiers(each)]
    return Pasted(unescape(line), tuple(dict.fromkeys(identifiers)), addresses)


def only_identifiers(text: str) -> tuple[str, ...]:
    """Returns the DOIs, PMIDs and arXiv ids that a text lists, if it holds nothing else."""
    words = _SPACE_AFTER_LABEL.sub(r"\1:", text.translate(_INVISIBLE)).split()
    found: list[str] = []
    for word in (word for word in words if word != "OR"):
        identifiers = _identifiers(word) if _IDENTIFIER_START.match(word) else ()
        if not identifiers:
            return ()
        found += identifiers
    return tuple(dict.fromkeys(found))


def _identifiers(text: str) -> tuple[str, ...]:
    plain = unicodedata.normalize("NFKC", text).translate(_DASHES)
    bare = plain.strip(_WRAPPING)
    if alone := _PMID_ALONE.fullmatch(bare):
        return (f"pmid:{alone[1]}",)
    if _ARXIV_ALONE.fullmatch(bare):
        return identifiers_in(f"arxiv:{bare}")
    return identifiers_in(_PMID_LABEL.sub("pmid:", _AFTER_IDENTIFIER.sub(" ", plain)))


def _addresses(line: str) -> tuple[str, ...]:
    """Returns each address as it is, without a sentence's punctuation, and as where it leads."""
    written = _ADDRESS.findall(line.replace("&amp;", "&"))
    if _BARE_ADDRESS.fullmatch(line.strip(_WRAPPING)):
        written.append(f"https://{line.strip(_WRAPPING)}")
    written += [url.rstrip(_WRAPPING) for url in written]
    written += [proxied[1] for url in written if (proxied := _PROXIED.search(url))]
    urls = [url for url in map(web_address, written) if url]
    return tuple(dict.fromkeys([*urls, *map(unwrapped, urls)]))
