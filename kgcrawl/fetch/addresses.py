"""The address rule: a page may lead only to an address that is no more private than its own."""

from enum import IntEnum
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network


class AddressScope(IntEnum):
    PUBLIC = 0
    PRIVATE = 1
    LOOPBACK = 2
    LINK_LOCAL = 3

    @property
    def reach(self) -> "AddressScope":
        """The max_scope for the links and redirects of a page at such an address. Only a seed may be link-local."""
        return min(self, AddressScope.LOOPBACK)

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")


# The first match holds. The table is ours because `ipaddress.is_global` differs between Python releases.
_RANGES = tuple(
    (ip_network(network), address_scope)
    for address_scope, networks in (
        (AddressScope.LINK_LOCAL, "169.254.0.0/16 fe80::/10"),
        (AddressScope.LINK_LOCAL, "224.0.0.0/4 255.255.255.255/32 ff00::/8"),  # multicast and broadcast
        # Where clouds keep a machine's secrets outside 169.254/16: Alibaba, Azure, Oracle, AWS and Google.
        (AddressScope.LINK_LOCAL, "100.100.100.200/32 168.63.129.16/32 192.0.0.192/32 fd00:ec2::/32 fd20:ce::254/128"),
        (AddressScope.LOOPBACK, "127.0.0.0/8 0.0.0.0/8 ::/127"),  # the unspecified address also reaches this machine
        (AddressScope.PRIVATE, "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 198.18.0.0/15 240.0.0.0/4"),
        (AddressScope.PRIVATE, "192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.51.100.0/24 203.0.113.0/24"),
        (AddressScope.PRIVATE, "2001::/23 2001:db8::/32 3fff::/20"),
        (AddressScope.PUBLIC, "0.0.0.0/0 2000::/3"),
        (AddressScope.PRIVATE, "::/0"),
    )
    for network in networks.split()
)

# IPv4-mapped, IPv4-translated, IPv4-compatible and NAT64 addresses end in the IPv4 address that they lead to.
_ENDING_IN_IPV4 = tuple(map(ip_network, ("::ffff:0:0/96", "::ffff:0:0:0/96", "::/96", "64:ff9b::/96")))
_LOCAL_NAT64 = ip_network("64:ff9b:1::/96")

_LOCAL_ENDINGS = (".local", ".localdomain", ".internal", ".intranet", ".lan", ".corp", ".home", ".home.arpa")
_METADATA_NAMES = (".metadata", ".metadata.google.internal", ".metadata.goog", ".metadata.tencentyun.com")


@lru_cache(maxsize=4096)
def scope_of(ip: str) -> AddressScope:
    """How private an IPv4 or IPv6 address is. Raises ValueError for anything else."""
    address = ip_address(ip)
    if isinstance(address, IPv6Address):
        if address in _LOCAL_NAT64:
            return max(AddressScope.PRIVATE, _look_up(_last_four_bytes(address)))
        return _look_up(_wrapped(address) or address)
    return _look_up(address)


def scope_by_name(host: str) -> AddressScope:
    """How private a name is that cannot be looked up, going by the endings reserved for local use."""
    name = "." + host.removesuffix(".")
    if name.endswith((".localhost", ".localhost.localdomain")):
        return AddressScope.LOOPBACK
    if name in _METADATA_NAMES:
        return AddressScope.LINK_LOCAL
    return AddressScope.PRIVATE if name.count(".") == 1 or name.endswith(_LOCAL_ENDINGS) else AddressScope.PUBLIC


def is_loopback(host: str) -> bool:
    """Whether a host, with or without the brackets of IPv6, can only be this machine. No name is looked up."""
    try:
        address = ip_address(host.removeprefix("[").removesuffix("]"))
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def is_ip_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def _look_up(address: IPv4Address | IPv6Address) -> AddressScope:
    return next(address_scope for network, address_scope in _RANGES if address in network)


def _wrapped(address: IPv6Address) -> IPv4Address | None:
    if int(address) > 1 and any(address in network for network in _ENDING_IN_IPV4):
        return _last_four_bytes(address)
    return address.sixtofour


def _last_four_bytes(address: IPv6Address) -> IPv4Address:
    return IPv4Address(address.packed[-4:])
