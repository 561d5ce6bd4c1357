"""Secure a connection, and verify whom it is with."""

import os
import socket
import threading
from pathlib import Path
from typing import cast

from urllib3.util import create_urllib3_context, ssl_wrap_socket

from kgcrawl.errors import SettingsError


class Tls:
    """One context for all connections. Its certificates take long to load, so that waits for the first need."""

    def __init__(self) -> None:
        self._context = create_urllib3_context()
        self._bundle = _named_bundle()
        self._lock = threading.Lock()
        self._loaded = False

    def secure(self, sock: socket.socket, host: str, within_tls: bool = False) -> socket.socket:
        self._load()
        name = host.strip("[]").removesuffix(".")
        return cast(
            socket.socket, ssl_wrap_socket(sock, server_hostname=name, ssl_context=self._context, tls_in_tls=within_tls)
        )

    def _load(self) -> None:
        with self._lock:
            if not self._loaded:
                import certifi

                bundle = self._bundle or Path(certifi.where())
                self._context.load_verify_locations(*((None, bundle) if bundle.is_dir() else (bundle, None)))
                self._loaded = True


def _named_bundle() -> Path | None:
    for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        if named := os.environ.get(variable):
            if not Path(named).exists():
                raise SettingsError(f"{variable} names {named}, which does not exist; correct it or unset it")
            return Path(named)
    return None
