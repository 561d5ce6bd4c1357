"""Turn a template into a response. Every value is escaped, and no template says otherwise."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import PurePath
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

from kgcrawl.crawl.outcome import Outcome
from kgcrawl.fetch.reasons import Reason
from kgcrawl.server.catalog import Catalog
from kgcrawl.server.negotiation import language_for
from kgcrawl.server.service import service_of
from kgcrawl.server.wording import LANGUAGES, Wording
from kgcrawl.text.words import chinese_share

_COOKIE = "kgcrawl-language"
_YEAR = 365 * 24 * 3600
_ROWS = 50


@dataclass(frozen=True)
class Slice:
    """One screen of a long list."""

    number: int  # from 1
    total: int
    size: int = _ROWS
    items: Sequence[Any] = ()

    @property
    def count(self) -> int:
        return max(1, math.ceil(self.total / self.size))


def slice_number(request: Request) -> int:
    text = request.query_params.get("p", "")
    return max(1, int(text)) if text.isdecimal() and len(text) < 10 else 1


def slice_of(items: Sequence[Any], request: Request, size: int = _ROWS) -> Slice:
    number = min(slice_number(request), Slice(1, len(items), size).count)
    return Slice(number, len(items), size, items[(number - 1) * size : number * size])


def language_of(request: Request) -> str:
    chosen = (request.query_params.get("lang"), request.cookies.get(_COOKIE))
    usual = language_for(request.headers.get("accept-language", ""), LANGUAGES)
    return next((language for language in chosen if language and language in LANGUAGES), usual)


def render(request: Request, template: str, catalog: Catalog, status: int = 200, **values: object) -> HTMLResponse:
    language, parameters = language_of(request), dict(request.query_params)
    asked = parameters.pop("lang", None)
    html = (
        _templates()
        .get_template(template)
        .render(
            t=Wording(language),
            catalog=catalog,
            crawl_name=service_of(request).crawl.folder.name,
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
    templates.globals.update(address=address, Reason=Reason, Outcome=Outcome)
    templates.filters.update(
        number="{:,}".format,
        score="{:.2f}".format,
        signed="{:+.2f}".format,
        percent="{:.0%}".format,
        file_name=lambda path: PurePath(path).name,
        moment=lambda seconds: time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds)),
        language=lambda text: "zh" if chinese_share(text) > 0.3 else "en" if text.isascii() else "",
    )
    templates.tests["web_address"] = lambda url: url.startswith(("http://", "https://"))
    return templates
