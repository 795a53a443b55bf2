"""Which of this machine's addresses others are likeliest to reach."""

import re
import socket

import psutil

# An adapter's name and address while it is a hotspot: on Windows, on macOS, and under NetworkManager.
HOTSPOT = re.compile(r".* 192\.168\.137\.1|bridge1\d\d 192\.168\.[23]\.1|wl\w+ 10\.42\.\d+\.1")
VIRTUAL = re.compile(
    r"docker|br-|bridge|veth|virbr|vmnet|vbox|virtual|tun|tap|tailscale|zerotier|vpn|^(wg|zt|ppp|ipsec)",
    re.IGNORECASE,
)


def network_address() -> str | None:
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name, each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family == socket.AF_INET and not each.address.startswith(("127.", "169.254."))
    ]
    return min(found, key=lambda each: _rank(*each))[1] if found else None


def _rank(name: str, address: str) -> tuple[bool, bool, bool]:
    """A hotspot goes first. Windows may call a virtual adapter “Ethernet 2”, but the address tells:
    a machine holds a network's first address only where it has made that network itself.
    """
    return not HOTSPOT.fullmatch(f"{name} {address}"), bool(VIRTUAL.search(name)), address.endswith(".1")
