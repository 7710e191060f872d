"""Each release has a number of its own, a section in the changelog, and stored databases."""

import re
from pathlib import Path

from hypersdi import __version__
from hypersdi.store.database import LATEST_REVISION
from tests.release.recording import FORMATS, STORED

CHANGELOG = (Path(__file__).parents[2] / "CHANGELOG.md").read_text(encoding="utf-8")


def test_the_changelog_has_this_version_and_then_each_earlier_release():
    newest, *earlier = re.findall(r"^## (.+)$", CHANGELOG, re.MULTILINE)
    assert newest == __version__
    assert earlier == [release for release in reversed(FORMATS) if release != newest]


def test_a_released_number_does_not_get_another_format():
    assert FORMATS.get(__version__, LATEST_REVISION) == LATEST_REVISION


def test_each_release_is_stored():
    endings = (".sqlite.gz", "-full.backup.gz", "-contents.json")
    expected = {release + ending for release in FORMATS for ending in endings}
    assert {file.name for file in STORED.iterdir()} == expected
