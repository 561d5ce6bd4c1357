"""What runs in a worker, on this machine or on Dask. Importing it loads no parser."""

import gc
import sys
from contextlib import suppress

from kgcrawl.errors import CrawlError
from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.parse.document import Document
from kgcrawl.parse.extraction import Unreadable, UnsupportedType
from kgcrawl.parse.strings import one_line

MEMORY_BYTES = 2 << 30
_DETAIL_LENGTH = 200
_GC_THRESHOLDS = (50_000, 20, 100)  # a page makes many objects and next to no cycles
_WARM_UP_PAGE = b"<title>Pages</title><p>Worker processes read <a href=/a>pages</a>."

ParseResult = Document | Failure


def prepare() -> None:
    """Bound a local worker's memory and load the parsers, so that no page's time limit pays for loading them."""
    _bound_resources()
    gc.disable()
    with suppress(CrawlError):  # the first real page reports it
        parse_or_fail(Response("http://localhost/", 200, (), _WARM_UP_PAGE, 0.0, AddressScope.LOOPBACK), Limits())
    gc.freeze()
    gc.set_threshold(*_GC_THRESHOLDS)
    gc.enable()


def parse_or_fail(response: Response, limits: Limits, user_agent: str | None = None) -> ParseResult:
    """The document, or why there is none. Raises CrawlError when the fault is the installation's."""
    try:
        from kgcrawl.parse.parser import parse

        return parse(response, limits, user_agent)
    except UnsupportedType as error:
        return Failure(response.url, Reason.UNSUPPORTED_TYPE, one_line(str(error), _DETAIL_LENGTH))
    except Unreadable as error:
        return Failure(response.url, error.reason, one_line(str(error), _DETAIL_LENGTH))
    except ImportError as error:
        raise CrawlError(f"cannot parse pages ({_described(error)}); reinstall kgcrawl") from None
    except Exception as error:
        return Failure(response.url, Reason.ANALYSIS_FAILED, _described(error))


def timed_out(response: Response, limits: Limits) -> Failure:
    return Failure(response.url, Reason.ANALYSIS_TIMEOUT, f"not read within {limits.parse_seconds:g} s")


def _bound_resources() -> None:
    """A page that explodes costs this process, not the machine's memory, and leaves no core file."""
    if sys.platform != "win32":
        import resource

        for kind, most in ((resource.RLIMIT_DATA, MEMORY_BYTES), (resource.RLIMIT_CORE, 0)):
            soft, hard = resource.getrlimit(kind)
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (most if soft == resource.RLIM_INFINITY else min(soft, most), hard))


def _described(error: Exception) -> str:
    return one_line(f"{type(error).__name__}: {error}", _DETAIL_LENGTH).removesuffix(":")
