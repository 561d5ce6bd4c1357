"""From the exceptions of sockets, ssl and http.client to a named reason."""

import http.client
import ssl

from kgcrawl.fetch.exchange import FetchError
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure


def failure_for(url: str, error: BaseException) -> Failure:
    """The details are in our words or the system's: they hold no password, and no text that a server chose."""
    match error:
        case FetchError():
            return Failure(url, error.reason, error.detail, error.retry)
        case ssl.SSLCertVerificationError():
            return Failure(url, Reason.TLS_FAILED, f"{error.verify_message} (REQUESTS_CA_BUNDLE says whom to trust)")
        case ssl.SSLEOFError() | ssl.SSLZeroReturnError() | ssl.SSLSyscallError():
            return _broken(url, "the secure connection broke off")
        case ssl.SSLError():
            return Failure(url, Reason.TLS_FAILED, str(error.reason or "TLS failed").lower().replace("_", " "))
        case http.client.IncompleteRead():
            return _broken(url, "the body broke off")
        case http.client.HTTPException():
            return Failure(url, Reason.BAD_RESPONSE, "the answer is not valid HTTP")
        case OSError(strerror=str(message)):
            return _broken(url, message)
    return Failure(url, Reason.BAD_RESPONSE, f"the request failed ({type(error).__name__})")


def _broken(url: str, detail: str) -> Failure:
    return Failure(url, Reason.CONNECTION_FAILED, detail, retry=True)
