"""Names the protocols, and tells a network's own traffic from its users'."""

# Every UDP service of ns-3.44's modules, later versions' DHCPv6, and netduel's position beacons.
# Each has its port at both ends. A user's flow to such a port comes from an ephemeral one.
_SERVICES = {
    (654, 654): "aodv",
    (698, 698): "olsr",
    (269, 269): "dsdv",
    (520, 520): "rip",
    (521, 521): "rip",
    (6363, 6363): "geo-beacon",
    **dict.fromkeys([(67, 68), (68, 67), (546, 547), (547, 546)], "dhcp"),
    (2152, 2152): "gtp-u",
    (2123, 2123): "gtp-c",
    (4444, 4444): "x2",
}
_PROTOCOLS = {1: "icmp", 6: "tcp", 17: "udp", 48: "dsr", 58: "icmpv6"}

OVERHEAD = {*_SERVICES.values(), "dsr", "ndp"}
ECHO_REQUESTS = {("icmp", 8), ("icmpv6", 128)}
ECHO_REPLIES = {("icmp", 0), ("icmpv6", 129)}
ECHOES = ECHO_REQUESTS | ECHO_REPLIES
FIRST_HOP_TTLS = (None, 64, 128, 255)


def protocol_name(
    number: int, source_port: int | None, destination_port: int | None, icmp_type: int | None = None
) -> str:
    """The name of an IP protocol, or of the service where its ports or type show one."""
    if number == 17:
        return _SERVICES.get((source_port or 0, destination_port or 0), "udp")
    if number == 58 and icmp_type is not None and 130 <= icmp_type <= 143:
        return "ndp"  # with the multicast listeners' messages
    return _PROTOCOLS.get(number) or f"ip-{number}"
