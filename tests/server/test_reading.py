"""Markdown as pieces, with mentions and highlights at the offsets of the plain text."""

import re

from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.mentions.model import Mention
from kgcrawl.server import reading
from kgcrawl.server.reading import Highlight, read, split_markdown

URL = "http://cellar.test/wine/"
TAGS = "p h3 h4 h5 h6 ul ol li blockquote pre code em strong s br hr table thead tbody tr th td"
SYNTAX = [
    "*",
    "**",
    "`",
    "```",
    "# ",
    "> ",
    "- ",
    "7. ",
    "|",
    "|-|",
    "\n",
    "\n\n",
    " ",
    "wine",
    "酒",
    "~~",
    "\\",
    "&lt;",
]
HOSTILE = [
    "<script>",
    "<img src=x>",
    "![a](x)",
    "[a](",
    "javascript:x",
    "data:text/html,x",
    "//other.test",
    ")",
    "<",
    ">",
]


def mentions_in(text, name):
    return [Mention(name, *found.span()) for found in re.finditer(name, text)]


def linked(pieces):
    return ["".join(run.text for run in piece.runs) for piece in pieces if piece.concept]


def test_only_the_places_that_are_mentions_are_linked():
    markdown = "# A lock\n\n1. A *row* lock, [not](lock) a door lock.\n\n| lock |\n|---|\n| `row lock` |"
    text = "A lock\nA row lock, not a door lock.\nlock\nrow lock"
    door = text.index("door")
    pieces = read([markdown], 0, URL, text, mentions_in(text, "row lock"), [Highlight(door, door + 9, "faint")]).pieces
    assert linked(pieces) == ["row", " lock", "row lock"]
    assert [run.text for piece in pieces for run in piece.runs if run.style] == ["door lock"]
    assert [piece.url for piece in pieces if piece.url] == [URL + "lock"]


def test_a_long_page_is_read_in_parts_that_lose_no_mention(monkeypatch):
    monkeypatch.setattr(reading, "PART_SIZE", 300)
    lines = [f"Bottle {number} holds wine, or so it says." for number in range(90)]
    markdown = "\n\n".join(f"[{line}]({URL * (number % 7)})" for number, line in enumerate(lines[:40]))
    parts = split_markdown(markdown + "\n\n```\n" + "\n\n".join(lines[40:]) + "\n```")
    text = "\n".join(lines)
    mentions = mentions_in(text, "wine")[::2]
    readings = [read(parts, number, URL, text, mentions, []) for number in range(len(parts))]
    assert len(parts) > 8 and max(map(len, parts)) < 700
    assert [piece.offset for part in readings for piece in part.pieces if piece.concept] == [m.start for m in mentions]
    assert [piece.opens for piece in readings[-1].pieces if piece.opens] == ["pre"]


def test_a_long_table_has_its_header_in_each_part(monkeypatch):
    monkeypatch.setattr(reading, "PART_SIZE", 300)
    rows = [("Bottle", "Its wine"), *((f"No {number}", "red wine") for number in range(90))]
    lines, text = [f"| {' | '.join(row)} |" for row in rows], "\n".join(map(" ".join, rows))
    parts, mentions = split_markdown("\n".join([lines[0], "| --- | --- |", *lines[1:]])), mentions_in(text, "wine")
    readings = [read(parts, number, URL, text, mentions, []).pieces for number in range(len(parts))]
    assert len(parts) > 2 and all(
        pieces[0].opens == "table" and pieces[4].runs[0].text == "Bottle" for pieces in readings
    )
    assert [piece.offset for pieces in readings for piece in pieces if piece.concept] == [m.start for m in mentions]


def test_an_image_inside_a_link_is_that_link():
    pieces = read(["[![A *label*](label.png) of it](bottle) here"], 0, URL, "", [], []).pieces
    assert "".join(piece.runs[0].text for piece in pieces if piece.url == URL + "bottle") == "A label of it"


@given(st.lists(st.sampled_from(SYNTAX + HOSTILE), max_size=40).map("".join))
def test_any_markdown_gives_only_harmless_tags_and_web_links(markdown):
    pieces = read(split_markdown(markdown), 0, URL, markdown, mentions_in(markdown, "wine"), []).pieces
    assert {piece.opens or piece.closes for piece in pieces} <= {"", *TAGS.split()}
    assert all(piece.url.startswith("http://") for piece in pieces if piece.url)
