"""What a server allows a request, and how it says no."""

from dataclasses import dataclass

from kgcrawl.errors import KgcrawlError, SettingsError

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class QueryLimits:
    seconds: float = 30
    result_bytes: int = 100 * MEGABYTE
    memory_bytes: int = 2000 * MEGABYTE
    request_bytes: int = MEGABYTE
    running: int = 6
    waiting: int = 32
    seconds_at_full_speed: float = 2  # after which a query runs at a lower priority
    seconds_in_a_crowd: float = 5  # after which the oldest query gives its place to one that waits

    def __post_init__(self) -> None:
        if not 0 < self.seconds < float("inf"):
            raise SettingsError("--timeout takes a number of seconds above 0")

    def out_of_memory(self) -> "Stopped":
        size = f"{self.memory_bytes // MEGABYTE:,} MB"
        return Stopped(
            f"the query was stopped, as it needs more than {size} of memory; narrow it, or use `kgcrawl query`"
        )


class Refusal(KgcrawlError):
    """The reason why a request gets no result. Each kind has its HTTP status."""

    status = 400


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class NotAcceptable(Refusal):
    status = 406


class RequestTooLarge(Refusal):
    status = 413


class UnsupportedBody(Refusal):
    status = 415


class Stopped(Refusal):
    """A query passed a limit. The SPARQL protocol gives this status to a query that a service will not execute."""

    status = 500


class Failed(Refusal):
    """The fault is ours."""

    status = 500


class Busy(Refusal):
    """The same request may succeed later."""

    status = 503


def status_of(error: Exception) -> int:
    return error.status if isinstance(error, Refusal) else 400
