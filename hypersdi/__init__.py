"""HyperSDI's filter as a library: `Document`, `Profile` and `Filter`. All else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hypersdi.document import Document
    from hypersdi.errors import HyperSDIError
    from hypersdi.filter import Filter
    from hypersdi.matching.profile import Profile

__all__ = ["Document", "Filter", "HyperSDIError", "Profile"]
__version__ = "0.3.0"

_MODULES = {
    "Document": "document",
    "Filter": "filter",
    "HyperSDIError": "errors",
    "Profile": "matching.profile",
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that the command line starts quickly.
    if name not in _MODULES:
        raise AttributeError(f"module 'hypersdi' has no attribute {name!r}")
    return getattr(import_module(f"hypersdi.{_MODULES[name]}"), name)
