"""Hundreds of endless sites, each at a loopback address of its own, served by one thread. For Linux."""

import asyncio
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from tests.crawl.crawling import article

_LINKS = 3


@dataclass
class Host:
    """One site, with its manners and its log."""

    crawl_delay: float = 0
    silent_for: str | None = None  # it accepts, and never answers, the requests whose paths start with this
    url: str = ""
    page_times: list[float] = field(default_factory=list)  # when it gave each page, by time.monotonic()

    def body(self, path: str) -> bytes:
        if path == "/robots.txt":
            return f"User-agent: *\nCrawl-delay: {self.crawl_delay}".encode()
        self.page_times.append(time.monotonic())
        number = int(path.removeprefix("/page/"))
        links = [f"/page/{_LINKS * number + child}" for child in range(1, _LINKS + 1)]
        return article(f"{number} at {self.url}", links).encode()


@contextmanager
def serving(hosts: Sequence[Host], latency: float = 0.0) -> Iterator[None]:
    """Fills in each host's `url`, that of its first page."""

    async def answer(host: Host, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
                if host.silent_for is None or not path.startswith(host.silent_for):
                    await asyncio.sleep(latency)
                    body = host.body(path)
                    writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n")
                    writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        writer.close()

    async def serve() -> None:
        servers = []
        for number, host in enumerate(hosts):
            address = f"127.8.{number // 250}.{number % 250 + 1}"
            servers.append(await asyncio.start_server(lambda *ends, host=host: answer(host, *ends), address, 0))
            host.url = f"http://{address}:{servers[-1].sockets[0].getsockname()[1]}/page/0"
        is_ready.set()
        await asyncio.to_thread(is_over.wait)
        for server in servers:
            server.close()

    is_ready, is_over = threading.Event(), threading.Event()
    thread = threading.Thread(target=asyncio.run, args=(serve(),), daemon=True)
    thread.start()
    try:
        if not is_ready.wait(60):
            raise RuntimeError("the hosts could not be served")
        yield
    finally:
        is_over.set()
        thread.join()
