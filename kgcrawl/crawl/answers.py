"""What passes between the coordinator and its courier."""

from collections.abc import Mapping
from typing import NamedTuple

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.fetch.robots import Robots
from kgcrawl.parse.document import Document


class Request(NamedTuple):
    url: int
    address: str
    max_scope: AddressScope
    headers: Mapping[str, str] | None = None
    for_robots: bool = False  # it is for the robots.txt that this URL waits on
    file: str | None = None  # of the inbox, for the response to wait in
    response: Response | None = None  # if the inbox has it already


class PageAnswer(NamedTuple):
    request: Request
    answered_at: float  # by time.monotonic(), which the processes of a machine share
    response: Response | None
    result: Document | Failure | None  # None for a redirect or a 304


class RobotsAnswer(NamedTuple):
    request: Request
    answered_at: float
    result: Robots | Failure


Logins = Mapping[str, tuple[str, str]]  # by origin
Answer = PageAnswer | RobotsAnswer
