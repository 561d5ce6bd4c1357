"""Turn a template into a response. Every value is escaped, and no template says otherwise."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import PurePath
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

from kgcrawl.fetch.reasons import Reason
from kgcrawl.server.catalog import Catalog
from kgcrawl.server.limits import NotFound
from kgcrawl.server.negotiation import language_for
from kgcrawl.server.service import service_of
from kgcrawl.server.wording import LANGUAGES, Wording
from kgcrawl.text.words import chinese_share

_COOKIE = "kgcrawl-language"
_YEAR = 365 * 24 * 3600
_ROWS = 50
_LONGEST_NUMBER = 9  # digits
_CHINESE_SHARE = 0.3  # of a text that is marked as Chinese, so that it gets a Chinese font


@dataclass(frozen=True)
class Screen:
    """One screen of a long list."""

    number: int  # from 1
    total: int
    size: int = _ROWS
    items: Sequence[Any] = ()

    @property
    def count(self) -> int:
        return max(1, math.ceil(self.total / self.size))

    @property
    def rows(self) -> range:
        return range((self.number - 1) * self.size, self.number * self.size)


def number_in(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) <= _LONGEST_NUMBER else None


def screen_number(request: Request) -> int:
    return number_in(request.query_params.get("p")) or 1


def screen_for(total: int, request: Request, size: int = _ROWS) -> Screen:
    """The screen that is asked for, or the last if there are fewer. It has no items yet."""
    return Screen(min(screen_number(request), Screen(1, total, size).count), total, size)


def screen_of(items: Sequence[Any], request: Request, size: int = _ROWS) -> Screen:
    screen = screen_for(len(items), request, size)
    return replace(screen, items=items[screen.rows.start : screen.rows.stop])


def not_found(request: Request, sentence: str, **slots: object) -> NotFound:
    return NotFound(Wording(language_of(request))(sentence, **slots))


def language_of(request: Request) -> str:
    chosen = (request.query_params.get("lang"), request.cookies.get(_COOKIE))
    usual = language_for(request.headers.get("accept-language", ""), LANGUAGES)
    return next((language for language in chosen if language and language in LANGUAGES), usual)


def render(request: Request, template: str, catalog: Catalog, status: int = 200, **values: object) -> HTMLResponse:
    language, parameters = language_of(request), dict(request.query_params)
    asked, service = parameters.pop("lang", None), service_of(request)
    html = (
        _templates()
        .get_template(template)
        .render(
            t=Wording(language),
            catalog=catalog,
            crawl_name=service.crawl.folder.name,
            marks=service.marker.marks(),
            mark_token=service.permit.token if service.permit.is_open_to(request.headers) else None,
            parameters=parameters,
            varied=lambda path="", **changes: address(path, **(parameters | changes)),
            **values,
        )
    )
    response = HTMLResponse(html.encode(errors="replace"), status, {"Vary": "Accept-Language, Cookie"})
    if asked:
        response.set_cookie(_COOKIE, language, max_age=_YEAR, httponly=True)
    return response


def address(path: str, /, **parameters: object) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value}, safe=":/")
    return f"{path}?{query}" if query or not path else path


def compile_templates() -> None:
    for name in _templates().list_templates():
        _templates().get_template(name)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("kgcrawl.server"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(address=address, Reason=Reason)
    templates.filters.update(
        number="{:,}".format,
        score="{:.2f}".format,
        signed="{:+.2f}".format,
        percent="{:.0%}".format,
        file_name=lambda path: PurePath(path).name,
        moment=lambda seconds: time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds)),
        language=lambda text: "zh" if chinese_share(text) > _CHINESE_SHARE else "en" if text.isascii() else "",
    )
    templates.tests["web_address"] = lambda url: url.startswith(("http://", "https://"))
    return templates
