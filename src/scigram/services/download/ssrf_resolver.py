"""Prevents untrusted URLs from reaching this machine and its private networks."""

import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from aiohttp.abc import ResolveResult
from aiohttp.resolver import ThreadedResolver

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")  # older Pythons call most of it global


class RefusedError(Exception):
    """A failure that a retry would not fix."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not (address.is_multicast or address in _PROTOCOL_ASSIGNMENTS)
    translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
    if embedded := address.ipv4_mapped or address.sixtofour or translated:
        return is_public(embedded)
    return address.is_global and address in _GLOBAL_UNICAST


class SsrfResolver(ThreadedResolver):
    """The client's DNS resolver. It returns the IP addresses that it has checked, which prevents
    DNS rebinding.
    """

    def __init__(self, allowed: Iterable[str]) -> None:
        super().__init__()
        self._names: set[str] = set()
        self._checked_literals: set[str] = set()
        self._networks: list[IPv4Network | IPv6Network] = []
        for entry in allowed:
            try:
                self._networks.append(ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                self._names.add(entry.lower().rstrip("."))

    def check_literal(self, host: str) -> None:
        """Check `host` if it is an IP address literal, which bypasses the resolver."""
        if host not in self._checked_literals and (":" in host or host.replace(".", "").isdigit()):
            self._check_address(host)
            self._checked_literals.add(host)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        results = await super().resolve(host, port, family)
        if host.lower().rstrip(".") not in self._names:
            for result in results:
                self._check_address(result["host"])
        return results

    def _check_address(self, text: str) -> None:
        try:
            address = ip_address(text)
        except ValueError:  # such as 127.1
            raise RefusedError("bad_url") from None
        if not is_public(address) and not any(address in net for net in self._networks):
            raise RefusedError("private_address")
