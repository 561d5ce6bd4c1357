"""Whom to trust over TLS, for crawling, downloading and publishing alike."""

import os
import ssl
from functools import cached_property
from pathlib import Path
from typing import Any

from requests import PreparedRequest, Session
from requests.adapters import HTTPAdapter

from kgcrawl.errors import SettingsError

TRUST_ADVICE = "REQUESTS_CA_BUNDLE says whom to trust"

# Browsers still accept these under TLS 1.2, and some old servers have no others. Python leaves them out.
_OLDER_CIPHERS = (
    "ECDHE-ECDSA-AES128-SHA ECDHE-ECDSA-AES256-SHA ECDHE-RSA-AES128-SHA ECDHE-RSA-AES256-SHA "
    "AES128-GCM-SHA256 AES256-GCM-SHA384 AES128-SHA AES256-SHA"
)


class TrustingAdapter(HTTPAdapter):
    """A requests adapter whose connections share one `tls_context`. requests would load certificates for each."""

    @cached_property
    def context(self) -> ssl.SSLContext:
        return tls_context()

    def build_connection_pool_key_attributes(
        self, request: PreparedRequest, verify: Any, cert: Any = None
    ) -> tuple[Any, Any]:
        destination, options = super().build_connection_pool_key_attributes(request, True, cert)
        if destination["scheme"] == "https":
            options["ssl_context"] = self.context
        return destination, options

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        if proxy.startswith("https:"):
            options["proxy_ssl_context"] = self.context
        return super().proxy_manager_for(proxy, **options)

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """Nothing is left to set up: the context always verifies."""


def trusting_session() -> Session:
    """A session for a server that the user named, such as a SPARQL store. The address rule does not bind it."""
    session = Session()
    adapter = TrustingAdapter()
    session.mount("http://", adapter)
    session.mount("https://", adapter)
    return session


def tls_context() -> ssl.SSLContext:
    """A new context that verifies servers: against the named bundle, or else against certifi's and the system's.

    Loading the certificates takes some 50 ms, so make one when it is first needed, and keep it.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    usual = [cipher["name"] for cipher in context.get_ciphers()]
    context.set_ciphers(":".join([*usual, *_OLDER_CIPHERS.split()]))
    if variable := bundle_variable():
        _load_bundle(context, variable)
    else:
        import certifi

        context.load_verify_locations(certifi.where())
        context.load_default_certs()
    return context


def bundle_variable() -> str | None:
    """The environment variable that names a file or folder of certificates, if one does."""
    return next(filter(os.environ.get, ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")), None)


def _load_bundle(context: ssl.SSLContext, variable: str) -> None:
    bundle = Path(os.environ[variable])
    try:
        if bundle.is_dir():
            context.load_verify_locations(capath=bundle)
        else:
            context.load_verify_locations(cafile=bundle)
    except OSError as error:
        fault = "holds no certificate in PEM form" if isinstance(error, ssl.SSLError) else "cannot be read"
        fault = fault if bundle.exists() else "does not exist"
        raise SettingsError(f"{variable} names {bundle}, which {fault}; correct it or unset it") from error
