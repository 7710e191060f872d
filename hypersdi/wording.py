"""Phrases shared by commands, pages and mail."""

import unicodedata
from datetime import datetime


def counted(number: int, noun: str, plural: str = "") -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def sentence(text: str) -> str:
    """Starts with a capital, unless the first word is an address, a file or the like."""
    first_word = text.partition(" ")[0].rstrip(",:;.")
    if not first_word.replace("'", "").isalpha() or not first_word.islower():
        return text
    return text[:1].upper() + text[1:]


def how_long(moment: datetime, now: datetime) -> str:
    """Such as "3 hours ago" or "in 5 minutes", which reads the same in every time zone."""
    seconds = abs((now - moment).total_seconds())
    for unit, length in ("day", 86_400), ("hour", 3600), ("minute", 60):
        if seconds >= length:
            span = counted(int(seconds // length), unit)
            return f"{span} ago" if moment < now else f"in {span}"
    return "just now" if moment <= now else "in a moment"


def is_name(text: str, longest: int) -> bool:
    """Whether the text is one line that shows something.

    Joiners and no-break spaces, which Persian and French need, are welcome.
    """
    categories = () if text.isprintable() else map(unicodedata.category, text)
    breaks = not {"Cc", "Cs", "Zl", "Zp"}.isdisjoint(categories)
    return bool(text.strip()) and len(text) <= longest and not breaks


def shortened(text: str, longest: int) -> str:
    """Puts a text on one line, and ends it with an ellipsis if it is too long."""
    line = " ".join(text.split())
    if len(line) <= longest:
        return line
    return line[:longest].rsplit(" ", 1)[0] + " …"


def percent(chance: float) -> str:
    """Never says 0% or 100%, which no estimate deserves."""
    return f"{min(max(chance, 0.01), 0.99):.0%}"
