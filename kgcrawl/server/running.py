"""Listen, serve until told to stop, and leave nothing behind."""

import asyncio
import errno
import gc
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import uvicorn

from kgcrawl.errors import SettingsError
from kgcrawl.fetch.addresses import is_loopback
from kgcrawl.server.app import application
from kgcrawl.server.following import FollowedCrawl
from kgcrawl.server.guard import Guard, MarkPermit
from kgcrawl.server.limits import QueryLimits
from kgcrawl.server.marking import Marker
from kgcrawl.server.query_pool import QueryPool
from kgcrawl.server.rendering import compile_templates
from kgcrawl.server.service import Service

_CLOSING_SECONDS = 2
_CHECK_SECONDS = 0.1


@dataclass(frozen=True)
class Listener:
    """A bound socket."""

    socket: socket.socket
    names: tuple[str, ...]  # by which clients may call it, besides its address

    @property
    def is_public(self) -> bool:
        return not is_loopback(self.socket.getsockname()[0])

    @property
    def url(self) -> str:
        host, port = self.socket.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def listen(host: str, port: int, names: list[str]) -> Listener:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        bound = socket.create_server((host.strip("[]") or "127.0.0.1", port), family=family)
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None) or 0
        if code == errno.EADDRINUSE:
            raise SettingsError(f"port {port} is in use; give another --port, or --port 0 for a free one") from None
        cause = os.strerror(code) if code > 0 else "no such host"
        raise SettingsError(f"cannot listen on {host}, port {port} ({cause}); check --host and --port") from None
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return Listener(bound, (*filter(None, [host]), *names))


def serve(crawl: FollowedCrawl, listener: Listener, limits: QueryLimits, ready: Callable[[], None]) -> None:
    with suppress(KeyboardInterrupt), listener.socket:
        # The first views share the cores with workers that start, so nothing more is left for them to do.
        compile_templates()
        gc.freeze()  # or a view would pause while the collector goes through the whole catalog
        asyncio.run(_serve(crawl, listener, limits, ready))


async def _serve(crawl: FollowedCrawl, listener: Listener, limits: QueryLimits, ready: Callable[[], None]) -> None:
    crawl.start()
    service = Service(crawl, QueryPool(limits), limits, MarkPermit(listener.is_public), Marker(crawl))
    config = uvicorn.Config(
        Guard(application(service), listener.names, listener.is_public),
        http="h11",
        ws="none",
        lifespan="off",
        log_level="error",
        server_header=False,
        h11_max_incomplete_event_size=2 * limits.request_bytes,
        timeout_graceful_shutdown=_CLOSING_SECONDS,
    )
    await _Server(config, service, ready).serve([listener.socket])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, service: Service, ready: Callable[[], None]) -> None:
        super().__init__(config)
        self._service, self._ready = service, ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Queries are stopped first, so that their clients get an answer. Only marks are waited for."""
        self._service.pool.close()
        while self._service.marker.is_judging and not self.force_exit:  # which a second Ctrl-C sets
            await asyncio.sleep(_CHECK_SECONDS)
        self._service.crawl.stop()
        await super().shutdown(sockets)
