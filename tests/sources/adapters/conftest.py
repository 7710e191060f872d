import pytest

from hypersdi.net.rate_limit import HostRateLimit


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    """The bundled mappings are used as they ship, but a stand-in needs no rest between requests."""
    monkeypatch.setattr(HostRateLimit, "slow_down", lambda *_: None)
