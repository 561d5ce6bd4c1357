"""What passes between the coordinator and its courier."""

from collections.abc import Mapping
from typing import NamedTuple

from kgcrawl.analysis.result import Analysis
from kgcrawl.settings import Settings
from kgcrawl.web.addresses import Privacy
from kgcrawl.web.limits import Limits
from kgcrawl.web.response import Failure, Response
from kgcrawl.web.robots import Robots


class Orders(NamedTuple):
    """What holds for a whole run."""

    settings: Settings
    limits: Limits
    credentials: Mapping[str, tuple[str, str]]  # by origin


class Request(NamedTuple):
    url: int
    address: str
    ceiling: Privacy
    headers: Mapping[str, str] | None = None
    for_robots: bool = False  # it is for the robots.txt that this URL waits on


class PageAnswer(NamedTuple):
    request: Request
    answered_at: float  # by time.monotonic(), which the processes of a machine share
    response: Response | None
    result: Analysis | Failure | None  # None for a redirect or a 304


class RobotsAnswer(NamedTuple):
    request: Request
    answered_at: float
    result: Robots | Failure


Answer = PageAnswer | RobotsAnswer
