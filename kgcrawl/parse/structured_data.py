"""Read a page's own facts from its JSON-LD, which also describes its comments, pictures and other pages."""

import json
import re
from collections import deque
from collections.abc import Iterator
from typing import Any

_ARTICLE = re.compile("Article|Posting|Recipe|HowTo|Report|Question")
_PARTS = frozenset({"comment", "image", "itemListElement", "review", "suggestedAnswer", "acceptedAnswer"})


def values_of(scripts: list[str], key: str) -> Iterator[str]:
    """The texts under this key: an article's first, and then the outermost."""
    found: list[tuple[bool, str]] = []
    for script in scripts:
        if f'"{key}"' not in script:
            continue
        try:
            things = list(_things(json.loads(script, strict=False)))
        except (ValueError, RecursionError):  # templates leave stray commas and quotes
            things = [{key: value} for value in re.findall(rf'"{key}"\s*:\s*"([^"]*)"', script)]
        for thing in things:
            if isinstance(value := thing.get(key), str):
                found.append((_ARTICLE.search(str(thing.get("@type"))) is None, value))
    yield from (value for _, value in sorted(found, key=lambda each: each[0]))


def _things(data: object) -> Iterator[dict[str, Any]]:
    waiting = deque([data])
    while waiting:
        item = waiting.popleft()
        if isinstance(item, list):
            waiting += item
        elif isinstance(item, dict) and item.get("@type") != "Comment":
            yield item
            waiting += [value for key, value in item.items() if key not in _PARTS]
