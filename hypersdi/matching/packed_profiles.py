"""Profiles by name, in little memory."""

import pickle
from dataclasses import fields
from operator import attrgetter

from hypersdi.errors import NotFoundError
from hypersdi.matching.profile import Profile

_MOST_UNPACKED = 100_000
"""In terms."""
_FIELDS = [field.name for field in fields(Profile) if field.init]
_VALUES = attrgetter(*_FIELDS)
_DEFAULTS = _VALUES(Profile(name="-", query=""))
_MAPPINGS = "weights", "sources", "trust", "ask"


class PackedProfiles:
    """Keeps profiles by name, all but the first packed into bytes.

    The bytes take far less room, and never leave the process.
    """

    def __init__(self) -> None:
        self._profiles: dict[str, Profile | bytes] = {}
        self._unpacked_terms = 0

    def put(self, profile: Profile) -> None:
        kept = profile if self._unpacked_terms < _MOST_UNPACKED else _pack(profile)
        self._release(profile.name)
        self._profiles[profile.name] = kept
        if kept is profile:
            self._unpacked_terms += len(profile.terms)

    def get(self, name: str) -> Profile:
        self.require(name)
        kept = self._profiles[name]
        return _unpack(name, kept) if isinstance(kept, bytes) else kept

    def require(self, name: str) -> None:
        if name not in self._profiles:
            raise NotFoundError(f"there is no profile named {name!r}")

    def remove(self, name: str) -> None:
        self.require(name)
        self._release(name)
        del self._profiles[name]

    def _release(self, name: str) -> None:
        kept = self._profiles.get(name)
        if isinstance(kept, Profile):
            self._unpacked_terms -= len(kept.terms)


def _pack(profile: Profile) -> bytes:
    """Leaves out the name and the defaults."""
    compared = zip(_FIELDS, _VALUES(profile), _DEFAULTS, strict=True)
    values = {
        field: value for field, value, usual in compared if value is not usual and value != usual
    }
    values.pop("name", None)
    # Not every kind of mapping can be pickled.
    for field in filter(values.__contains__, _MAPPINGS):
        values[field] = dict(values[field])
    return pickle.dumps(values)


def _unpack(name: str, packed: bytes) -> Profile:
    return Profile(name=name, **{"query": ""} | pickle.loads(packed))
