"""robots.txt, as RFC 9309 has it."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from protego import Protego
from w3lib.encoding import read_bom

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.agent import robot_names
from kgcrawl.fetch.body import BodyLimit
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Failure, Response
from kgcrawl.fetch.urls import resolve, without_route

if TYPE_CHECKING:
    from kgcrawl.fetch.http import HttpFetcher

ROBOTS_BYTES = 500 * 1024
ROBOTS_REDIRECTS = 5

_AGENT_LINE = re.compile(r"\s*user[- ]?agent\b[ \t]*:?[ \t]*(?:(\*)(?![\w-])|\*?([\w-]*))", re.IGNORECASE)
_RULE_LINE = re.compile(r"\s*(?:allow|di[as]+l+[ao]w)\b", re.IGNORECASE)  # with the usual misspellings
_SITEMAP_LINE = re.compile(r"\s*site-?maps?\b", re.IGNORECASE)
# These say more about why no page of the origin can be had than "robots.txt is unreachable" would.
_HOST_FAULTS = (Reason.PRIVATE_ADDRESS, Reason.UNKNOWN_HOST, Reason.TLS_FAILED, Reason.CONNECTION_FAILED)


@dataclass(frozen=True, slots=True)
class Robots:
    """What one origin allows us. `Robots()` allows everything."""

    rules: Protego | None = None
    names: tuple[str, ...] = ()  # the groups that bind us
    delay: float | None = None
    sitemaps: tuple[str, ...] = ()
    reach: AddressScope = AddressScope.PUBLIC  # the max_scope for those sitemaps

    def allows(self, url: str) -> bool:
        rules = self.rules
        return rules is None or all(rules.can_fetch(without_route(url), name) for name in self.names)


def fetch_robots(fetcher: "HttpFetcher", origin: str, max_scope: AddressScope) -> Robots | Failure:
    """A Failure means that nothing on the origin may be fetched, for now (`retry`) or at all."""
    first = url = f"{origin}/robots.txt"
    for hop in range(1 + ROBOTS_REDIRECTS):
        answer = fetcher.request(url, max_scope, BodyLimit(ROBOTS_BYTES + 1, any_type=True, cut=True))
        if isinstance(answer, Failure):
            return answer if hop == 0 and answer.reason in _HOST_FAULTS else _unreachable(first, answer)
        target = answer.redirect
        if target is None:
            return _read(first, answer, fetcher.user_agent)
        url, max_scope = target, answer.address_scope.reach
    return Robots()


def parse_robots(body: bytes, url: str, user_agent: str) -> Robots:
    """Groups for the user agent's product token and for `kgcrawl` both bind; `*` does if there is neither."""
    lines = _lines(body)
    ours = robot_names(user_agent)
    groups = _groups(lines, ours | {"*"})
    names = tuple(sorted(ours & groups.keys())) or ("*",)
    # protego gets only the groups that bind us, each under its own heading, so that its own grouping plays no part.
    binding = [line for name in names for line in (f"User-agent: {name}", *groups.get(name, ()))]
    rules = Protego.parse("\n".join([*filter(_SITEMAP_LINE.match, lines), *binding]))
    delays = [delay for name in names if (delay := rules.crawl_delay(name)) is not None]
    sitemaps = dict.fromkeys(found for sitemap in rules.sitemaps if (found := resolve(sitemap, url)))
    return Robots(rules, names, max(delays, default=None), tuple(sitemaps))


def _groups(lines: list[str], names: frozenset[str]) -> dict[str, list[str]]:
    """The lines that apply to each of these names that the file has. Only a rule ends a run of User-agent lines."""
    groups: dict[str, list[str]] = {}
    addressed: set[str] = set()
    after_rule = False
    for line in lines:
        if agent := _AGENT_LINE.match(line):
            if after_rule:
                addressed, after_rule = set(), False
            if (name := (agent[1] or agent[2]).lower()) in names:
                addressed.add(name)
                groups.setdefault(name, [])
            continue
        after_rule = after_rule or bool(_RULE_LINE.match(line))
        for name in addressed:
            groups[name].append(line)
    return groups


def _read(url: str, response: Response, user_agent: str) -> Robots | Failure:
    if 200 <= response.status < 300:
        return replace(parse_robots(response.body, response.url, user_agent), reach=response.address_scope.reach)
    if response.status in (408, 429) or response.status >= 500:
        return Failure(url, Reason.ROBOTS_UNREACHABLE, f"HTTP {response.status}", True, response.retry_after)
    return Robots()


def _unreachable(url: str, failure: Failure) -> Failure:
    retry = failure.retry or failure.reason is Reason.TOO_SLOW
    return replace(failure, url=url, reason=Reason.ROBOTS_UNREACHABLE, retry=retry)


def _lines(body: bytes) -> list[str]:
    encoding, bom = read_bom(body)
    lines = body[len(bom or b"") : ROBOTS_BYTES].decode(encoding or "utf-8", "replace").replace("\r", "\n").split("\n")
    if len(body) > ROBOTS_BYTES:
        lines.pop()  # half a rule would say something else
    return lines
