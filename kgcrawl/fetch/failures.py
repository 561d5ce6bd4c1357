"""From the exceptions of requests, and of the layers beneath it, to a named reason."""

import errno
import http.client
import re
import socket
import ssl
import zlib
from collections.abc import Iterator

from requests.exceptions import ContentDecodingError
from urllib3.exceptions import (
    ConnectTimeoutError,
    DecodeError,
    InvalidChunkLength,
    InvalidHeader,
    ProtocolError,
    ProxyError,
)

from kgcrawl.fetch.exchange import FetchError
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.trust import TRUST_ADVICE

_SHORTAGES = {
    errno.EMFILE: "this process has run out of file descriptors (see ulimit -n)",
    errno.ENFILE: "this machine has run out of file descriptors",
    errno.ENOBUFS: "this machine has run out of network buffers",
    errno.ENOMEM: "this machine has run out of memory",
}
_NO_NETWORK = (errno.ENETDOWN, errno.ENETUNREACH, errno.EADDRNOTAVAIL)
_TUNNEL_REFUSED = re.compile(r"Tunnel connection failed: (\d{3})")


def explained(error: BaseException) -> FetchError:
    """The details are in our words or the system's: they hold no password, and no text that a server chose."""
    chain = list(causes(error))
    for cause in chain:
        if named := cause if isinstance(cause, FetchError) else _shortage(cause):
            return named
    if tunnel := _TUNNEL_REFUSED.match(str(chain[-1])):
        return _broken(f"the proxy: HTTP {tunnel[1]}")
    if any(isinstance(cause, ProxyError) for cause in chain) and is_connect_error(error):
        return proxy_unreachable(error)
    for cause in chain:
        if named := _named(cause):
            return named
    if any(isinstance(cause, ProtocolError) for cause in chain):
        return _broken("the body was cut short")
    return FetchError(Reason.BAD_RESPONSE, f"the request failed ({type(error).__name__})")


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error and those that led to it, outermost first."""
    while error is not None:
        yield error
        wrapped = (argument for argument in error.args if isinstance(argument, BaseException))  # as urllib3 nests them
        error = error.__cause__ or next(wrapped, None) or error.__context__


def is_connect_error(error: BaseException) -> bool:
    """Whether no connection came about. urllib3 files a refusal under its timeout for connecting."""
    return any(isinstance(cause, ConnectTimeoutError) for cause in causes(error))


def system_message(error: BaseException) -> str:
    """Such as `Connection refused`."""
    *_, root = causes(error)
    if isinstance(root, TimeoutError):
        return "Connection timed out"
    return getattr(root, "strerror", None) or "the connection failed"


def proxy_unreachable(error: BaseException) -> FetchError:
    return FetchError(Reason.CONNECTION_FAILED, f"the proxy: {system_message(error)}", local=True)


def check_resources(error: BaseException) -> None:
    """Raise a local fault if the error comes of this machine running out of something."""
    for cause in causes(error):
        if shortage := _shortage(cause):
            raise shortage from error


def lacks_route(address: str, port: int, error: BaseException) -> bool:
    """Whether a connection failed because this machine has no way to the address. A far router can say so too."""
    if not any(isinstance(cause, OSError) and cause.errno in _NO_NETWORK for cause in causes(error)):
        return False
    try:
        with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect((address, port))  # consults the routing table, and sends nothing
    except OSError:
        return True
    return False


def _shortage(error: BaseException) -> FetchError | None:
    if type(error) is OSError and error.errno in _SHORTAGES:
        return FetchError(Reason.CONNECTION_FAILED, _SHORTAGES[error.errno], local=True)
    return None


def _named(error: BaseException) -> FetchError | None:
    match error:
        case ssl.SSLCertVerificationError():
            return FetchError(Reason.TLS_FAILED, f"{error.verify_message} ({TRUST_ADVICE})")
        case ssl.SSLEOFError() | ssl.SSLZeroReturnError() | ssl.SSLSyscallError():
            return _broken("the secure connection broke off")
        case ssl.SSLError():
            return FetchError(Reason.TLS_FAILED, str(error.reason or "TLS failed").lower().replace("_", " "))
        case http.client.RemoteDisconnected():
            return _broken("the server closed the connection without an answer")
        case InvalidChunkLength() if error.length:
            return FetchError(Reason.BAD_RESPONSE, "the answer is not valid HTTP")
        case http.client.IncompleteRead() | EOFError():
            return _broken("the body was cut short")
        case http.client.LineTooLong():
            return FetchError(Reason.TOO_LARGE, "a header is longer than 64 KiB")
        case http.client.HTTPException() | InvalidHeader():
            return FetchError(Reason.BAD_RESPONSE, "the answer is not valid HTTP")
        case DecodeError() | ContentDecodingError() | zlib.error():
            return FetchError(Reason.BAD_RESPONSE, "the compressed body is corrupt")
        case OSError(strerror=str(message)):
            return _broken(message)
    return None


def _broken(detail: str) -> FetchError:
    return FetchError(Reason.CONNECTION_FAILED, detail, retry=True)
