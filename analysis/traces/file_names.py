"""The node and the device in the name that ns-3 gives to one device's trace."""

import re

_ENDING = r"(?:\.(?:tr|pcap|pcapng))(?:\.gz)?$"
_OF_DEVICE = re.compile(rf"-(?:n(?=\d+-i\d))?([^-]+)-(?:i(?=\d))?([^-.]+){_ENDING}")
_OF_LINK = re.compile(rf"-([^-]+)-(\d+)-(\d+){_ENDING}")


def place_in(name: str, several_links: bool) -> tuple[str, ...] | None:
    """The node, the device and, for a Wi-Fi 7 device with several links, the link."""
    found = (several_links and _OF_LINK.search(name)) or _OF_DEVICE.search(name)
    return found.groups() if found and found[0].isprintable() else None
