"""The stated limits. Each is above what real pages need."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Limits:
    response_bytes: int = 20 * 2**20  # after decompression
    sitemap_bytes: int = 50 * 2**20  # what the sitemap protocol allows
    response_seconds: float = 60.0  # in all: look-up, connection, TLS handshake, headers and body
    connect_seconds: float = 10.0
    redirects: int = 10
    url_length: int = 4096  # as sent, where a Chinese character takes nine
    path_depth: int = 24
    path_repeats: int = 3  # how often one segment may occur in a path
    links_per_page: int = 5000
    analysis_seconds: float = 30.0
    first_rest_seconds: float = 1.0  # of a host that failed; it doubles with each failure in a row
