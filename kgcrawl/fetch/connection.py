"""An open connection, which carries one request at a time."""

import re
import socket
from collections.abc import Mapping
from dataclasses import dataclass

from urllib3.util import wait_for_read

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.exchange import Exchange
from kgcrawl.fetch.reply import Reply

_UNSENDABLE = re.compile("[\0\r\n]")


@dataclass(frozen=True, slots=True)
class Connection:
    stream: socket.socket  # with its layers of TLS
    address_scope: AddressScope  # of the address connected to; a proxy's counts as public, since it is exempt

    def ask(self, request_line: str, headers: Mapping[str, str], exchange: Exchange) -> Reply:
        """Send a request, and read the head of its answer."""
        lines = [f"{request_line} HTTP/1.1", *[f"{name}: {value}" for name, value in headers.items()], ""]
        self.stream.sendall("".join([_UNSENDABLE.sub(" ", line) + "\r\n" for line in lines]).encode("latin-1"))
        reply = Reply(self.stream)
        try:
            reply.read_head(exchange)
        except BaseException:
            reply.close()
            raise
        return reply

    @property
    def raw_socket(self) -> socket.socket:
        return getattr(self.stream, "socket", self.stream)  # TLS within TLS wraps it once more

    @property
    def is_quiet(self) -> bool:
        """Whether the server has neither closed it nor sent anything since its last answer."""
        return not wait_for_read(self.raw_socket, 0)

    def close(self) -> None:
        self.stream.close()
