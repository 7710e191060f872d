"""Jinja, set up once for mail and pages."""

import re
import textwrap
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from hypersdi.assets import bundled, search_path
from hypersdi.text.direction import isolated
from hypersdi.text.languages import LANGUAGES, is_right_to_left
from hypersdi.wording import counted, how_long, percent, sentence, shortened

_PLACE_IN_QUERY = re.compile(r"(.* column \d+: .*?)>>>(\S*)(.*)", re.DOTALL)


class _Loader(FileSystemLoader):
    def get_source(
        self, environment: Environment, template: str
    ) -> tuple[str, str, Callable[[], bool]]:
        """Also notices an override that appears while the server runs."""
        source, file, is_unchanged = super().get_source(environment, template)
        override = Path(self.searchpath[0], template)
        return (
            source,
            file,
            lambda: is_unchanged() and (Path(file) == override or not override.exists()),
        )


@cache
def templates(home: Path) -> Environment:
    environment = Environment(
        loader=_Loader(search_path("templates", home)),
        autoescape=select_autoescape(["html", "xml"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        counted=counted, how_long=how_long, sentence=sentence, shortened=shortened, problem=_problem
    )
    environment.filters.update(isolated=isolated, language_tag=_tag, lang_and_dir=_lang_and_dir)
    environment.filters.update(percent=percent, plain_snippet=_plain_snippet)
    return environment


def bundled_templates() -> Environment:
    """Returns the templates as they ship, without a home's overrides."""
    return templates(bundled("templates").parent)


def _tag(language: str) -> str:
    """Returns a language's code. An empty one says, in HTML and XML, that it is not known."""
    return LANGUAGES.get(language, "")


@lru_cache(maxsize=256)
def _lang_and_dir(language: str) -> Markup:
    """Returns the attributes of an element that holds a document's own words."""
    # An Arabic title may well begin with a name in Latin letters, which would mislead `auto`.
    direction = "rtl" if is_right_to_left(language) else "auto"
    return Markup('lang="{}" dir="{}"').format(_tag(language), direction)


def _plain_snippet(pieces: Iterable[tuple[str, bool]], width: int) -> str:
    """Lays a snippet out as plain text, with stars around what is marked."""
    starred = [f"*{text}*" if is_marked else text for text, is_marked in pieces]
    return _wrapped("".join(starred), width)


# Readers who share an interest get the same snippets, and wrapping is slow.
@lru_cache(maxsize=4096)
def _wrapped(line: str, width: int) -> str:
    return isolated(textwrap.fill(line, width))


def _problem(message: str) -> str:
    """Shows an error as a sentence, in which the place of a fault in a query is marked."""
    text = sentence(message)
    place = _PLACE_IN_QUERY.fullmatch(text)
    if not place:
        return text
    return Markup("{}<mark>{}</mark>{}").format(place[1], place[2] or " …", place[3])
