"""The stated limits. Each is above what real pages need."""

import sys
from dataclasses import dataclass

_OTHER_FILES = 64  # file descriptors that the record, the workers and the rest of a run need


@dataclass(frozen=True, slots=True)
class Limits:
    """What one URL may cost."""

    response_bytes: int = 20 * 2**20  # after decompression
    sitemap_bytes: int = 50 * 2**20  # what the sitemap protocol allows
    response_seconds: float = 60.0  # in all: look-up, connection, TLS handshake, headers and body
    connect_seconds: float = 10.0
    redirects: int = 10
    url_length: int = 4096  # as sent, where a Chinese character takes nine
    path_depth: int = 24
    path_repeats: int = 3  # how often one segment may occur in a path
    links_per_page: int = 5000
    settle_seconds: float = 15.0  # after which a page that keeps changing is taken as it is
    render_seconds: float = 30.0  # after which a page that does not respond is given up
    render_bytes: int = 2**30  # of memory, for each of the browser's processes
    page_requests: int = 300  # that a rendered page may make
    page_bytes: int = 50 * 2**20  # that those may download
    parse_seconds: float = 30.0
    first_backoff_seconds: float = 1.0  # of a host that failed; it doubles with each failure in a row


def connections_allowed() -> int:
    """Half of the spare file descriptors: so many requests may be in flight, and as many connections kept alive."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if allowed == resource.RLIM_INFINITY else max(1, (allowed - _OTHER_FILES) // 2)
