"""What little is taken from a request about its sender."""

import re
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv6Address, ip_address, ip_network
from typing import NamedTuple, Protocol, Self
from urllib.parse import urlsplit

from hypersdi.analytics.collecting.tokens import host_without_tokens
from hypersdi.store.tables.analytics import Omission

# CUBOT makes telephones.
_ROBOT = re.compile(
    r"(?<!cu)bot\b|bot[/_-]|crawl|spider|slurp|scrap|archiver|scanner|monitor|preview|fetcher"
    r"|lighthouse|pingdom|uptime|externalhit|externalagent|mediapartners|googleother|phantomjs"
    r"|proofpoint|mimecast|barracuda|safelinks|https?://"
    r"|^(curl|wget|python|java|go-http|libwww|okhttp|axios|node|ruby|php|apache-http|whatsapp)"
)
_LONGEST_AGENT = 400


class Headers(Protocol):
    def get(self, name: str, default: str, /) -> str: ...


class Client(NamedTuple):
    address: str
    """For limiting its rate. It is never stored."""
    omission: Omission | None
    """Why nothing that it does is recorded."""

    @classmethod
    def of(cls, address: str, headers: Headers) -> Self:
        if _is_robot(headers.get("User-Agent", "")[:_LONGEST_AGENT]):
            return cls(address, Omission.ROBOT)
        if headers.get("Sec-GPC", "") == "1":
            return cls(address, Omission.DECLINED)
        return cls(address, None)


@lru_cache(maxsize=4096)
def network_of(address: str) -> str:
    """Returns the first 24 bits of an IPv4 address, or 48 of an IPv6 one."""
    try:
        parsed = ip_address(address.partition("%")[0])
    except ValueError:
        return ""
    if isinstance(parsed, IPv6Address):
        parsed = parsed.ipv4_mapped or parsed
    prefix_length = 24 if parsed.version == 4 else 48
    return str(ip_network((parsed, prefix_length), strict=False))


def referring_host(referrer: str, own_host: str = "") -> str:
    """Returns the referrer's host, which is left empty for a page of the site itself."""
    with suppress(ValueError):
        parts = urlsplit(referrer)
        host = parts.hostname or ""
        if parts.netloc != own_host and re.fullmatch(r"[\w.:-]{1,253}", host):
            return host_without_tokens(host)
    return ""


@lru_cache(maxsize=1024)
def _is_robot(agent: str) -> bool:
    return not agent or bool(_ROBOT.search(agent.lower()))
