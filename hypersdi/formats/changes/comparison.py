"""Compares two snapshots of a page, and shows each line that changed in its context."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from hypersdi.formats.changes.lines import Line, read_versions, removed_and_added
from hypersdi.formats.changes.passages import Passage, marked_words, shortened
from hypersdi.formats.changes.patterns import LinePattern, find_line, pattern_of
from hypersdi.formats.changes.snapshot import MAX_TEXT, plain_text
from hypersdi.wording import counted

_MOST_SHOWN = 15
_MOST_PAIRED = 200


class Difference(NamedTuple):
    passage: Passage
    pattern: LinePattern | None
    """What would silence it. A remark of ours has none."""


class _Edit(NamedTuple):
    line: Line
    """As it is now, or as it was if it is gone."""
    earlier: Line | None = None
    is_gone: bool = False


def differences(
    before: bytes, after: bytes, silenced: Sequence[LinePattern] = (), selector: str = ""
) -> list[Difference]:
    """Returns the lines that differ between two snapshots in UTF-8, but for silenced ones."""
    old, new = read_versions(before.decode(), after.decode(), is_selected=bool(selector))
    removed, added = removed_and_added(old, new)
    for pattern in silenced:
        was = find_line(pattern, old)
        now = find_line(pattern, new)
        # Something else that takes a silenced line's place, or its going, is news.
        if pattern["is_whole"] or (was in removed and now in added):
            removed = [line for line in removed if line is not was]
            added = [line for line in added if line is not now]
    return _shown(_edits(removed, added))


def changes_to_lines(body: bytes, content_type: str, selector: str, known: str) -> list[Difference]:
    """Returns what has become of some lines of an HTML page. Its other lines are no news."""
    if len(known) >= MAX_TEXT:
        known = known.rpartition("\n")[0]  # The last line was cut short.
    page = plain_text(body, content_type, selector)
    removed, added = removed_and_added(*read_versions(known, page, is_selected=bool(selector)))
    places = {line.place for line in removed}
    edits = _edits(removed, [line for line in added if line.place in places])
    # Its place among these lines would not find a line again in a snapshot, so none is silenced.
    found = _shown([edit for edit in edits if edit.earlier or edit.is_gone])
    return [difference._replace(pattern=None) for difference in found]


def _shown(edits: list[_Edit]) -> list[Difference]:
    shown = [
        Difference(_passage(edit), pattern_of(edit.earlier, edit.line))
        for edit in edits[:_MOST_SHOWN]
    ]
    if len(edits) > len(shown):
        remark = f"… and {counted(len(edits) - len(shown), 'more line')}"
        shown.append(Difference([["same", remark]], None))
    return shown


def _edits(removed: list[Line], added: list[Line]) -> list[_Edit]:
    """Pairs each added line with the removed one that it replaces, the most alike first."""
    pairable = (removed[:_MOST_PAIRED], added[:_MOST_PAIRED])
    words = {line: set(line.key.split()) - {"|"} for lines in pairable for line in lines}
    candidates = []
    for old, new in product(*pairable):
        shared = 2 * len(words[old] & words[new]) / (len(words[old]) + len(words[new]) or 1)
        is_in_place = old.place == new.place
        starts_alike = old.key.partition(" | ")[0] == new.key.partition(" | ")[0]
        if old.section == new.section and old.key != new.key and (is_in_place or starts_alike):
            candidates.append((shared + is_in_place + 2 * starts_alike, old, new))
    earlier: dict[Line, Line] = {}
    replaced = set()
    for _, old, new in sorted(candidates, key=lambda candidate: -candidate[0]):
        if new not in earlier and old not in replaced:
            earlier[new] = old
            replaced.add(old)
    # Past the limit, lines are taken to replace each other in their order.
    earlier.update(zip(added[_MOST_PAIRED:], removed[_MOST_PAIRED:], strict=False))
    replaced.update(earlier.values())
    gone = [_Edit(line, is_gone=True) for line in removed if line not in replaced]
    return [*(_Edit(line, earlier.get(line)) for line in added), *gone]


def _passage(edit: _Edit) -> Passage:
    line = edit.line
    words = line.text.split()
    if edit.is_gone:
        marked = marked_words(words, [])
    else:
        marked = marked_words(edit.earlier.text.split() if edit.earlier else [], words)
    context = [line.heading] if line.heading else []
    if line.is_bare and edit.earlier and line.anchor and line.anchor is not line.heading:
        context.append(line.anchor)
    return [*(["same", f"{shortened(above.text)} ›"] for above in context), *marked]
