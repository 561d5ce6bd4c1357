"""Put together a page that React streamed, as Next.js does.

Its slow parts come last, each in a hidden `<div id="S:0">`. A script then moves each to its `<template id="B:0">`.
"""

from selectolax.lexbor import LexborNode

from kgcrawl.parse.dom import Dom

_MOST_PARTS = 500


def put_parts_in_place(dom: Dom) -> None:
    parts = dom.select("div[hidden][id*='S:']", b"<div hidden")[:_MOST_PARTS]
    if not parts:
        return
    places = _places(dom.tree.css("template[id]"))
    for part in parts:
        del part.attrs["hidden"]
    # Moving copies a part, so those that nest stay where they are.
    for part in [part for part in parts if part.parent is not None and part.parent.tag == "body"]:
        place = places.pop((part.id or "").replace("S:", ""), None)
        if place is None or place.parent is None:
            continue
        _remove_stand_in(place)
        place.insert_before(part)
        copy = place.prev
        assert copy is not None
        places |= _places(copy.css("template[id]"))
        copy.unwrap()
        part.decompose(recursive=False)


def _places(templates: list[LexborNode]) -> dict[str, LexborNode]:
    return {(node.id or "").replace("B:", "").replace("P:", ""): node for node in templates}


def _remove_stand_in(place: LexborNode) -> None:
    """The "Loading..." that follows it, up to the comment that ends it."""
    if place.prev is None or place.prev.comment_content != "$?":
        return
    stand_in: list[LexborNode] = []
    depth, node = 1, place.next
    while node is not None:
        mark = node.comment_content or ""
        depth += mark.startswith("$") - (mark == "/$")
        if not depth:
            for each in stand_in:
                each.decompose(recursive=False)
            return
        stand_in.append(node)
        node = node.next
