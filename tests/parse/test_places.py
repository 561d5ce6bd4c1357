"""Where a site files a page, and what each of its links stands under."""

import json
import time

import pytest

from kgcrawl.parse.document import BREADCRUMBS, HEADING
from tests.parse.pages import ARTICLE, fields, link_fields, read

TRAIL = {"@type": "BreadcrumbList", "itemListElement": [{"name": "Home"}, {"name": "Music"}, {"name": "Jazz"}]}


@pytest.mark.parametrize(
    "markup",
    [
        "<nav aria-label=Breadcrumb><a href=/>Home</a> > <a href=/m>Music</a> > <a href=/j>Jazz</a></nav>",
        f'<script type="application/ld+json">{json.dumps(TRAIL)}</script>',
        "<meta property=article:section content=Music><a accesskey=u href=/j title=Jazz>Up</a>",
        "<nav><ul><li><a href=/j>Jazz</a><ul><li><a href=/m>Music</a><ul><li><a href=page.html>Here</a></nav>",
        "<title>Here</title><ul><li><a href=/j>Jazz</a><ul><li><a href=/m>Music</a><ul><li><a href=#>Here</a></ul>",
    ],
    ids=["trail", "data", "section and up", "contents", "current entry"],
)
def test_breadcrumbs_name_where_a_page_is_filed_and_end_with_its_address(markup):
    address = fields(read(ARTICLE))[BREADCRUMBS]
    assert fields(read(markup + ARTICLE))[BREADCRUMBS] == f"music | jazz | {address}"


@pytest.mark.parametrize(
    "markup",
    [
        "<ul><li><a href=#a>Malware</a><ul><li><a href=#b>Worms</a></ul></ul>",
        "<aside><h3><a href=/other>Malware strikes</a></h3><p><a href=#>Share</a></aside>",
        "<div class='post tag-apple-crumble'><a href=/other>Malware</a></div>",
    ],
    ids=["own contents", "teaser", "tag"],
)
def test_other_links_are_no_breadcrumbs(markup):
    assert fields(read(markup + ARTICLE))[BREADCRUMBS] == fields(read(ARTICLE))[BREADCRUMBS]


def headings(html):
    page = read(html)
    return [link_fields(page, number)[HEADING] for number in range(len(page.links))]


def test_a_links_heading_is_given_where_it_changes():
    music = "<div><h2>Music</h2><p><a href=/a>One</a><p><a href=/b>Two</a><p>And so on.</div>"
    assert headings(f"<h1>Index</h1>{music}<p><a href=/c>Three</a>") == ["music", "", "|"]


def test_a_link_in_a_nested_list_stands_under_the_item_above():
    assert headings("<ul><li><a href=/m>Music</a><ul><li><a href=/j>Jazz</a></ul></ul>") == ["", "music"]


def test_a_heading_deep_in_boxes_costs_no_more_for_each_link():
    def seconds(depth):
        start = time.process_time()
        read(f"{'<div>' * depth}<h2>Music</h2>{'</div>' * depth}{'<p><a href=/a>One</a>' * 5000}")
        return time.process_time() - start

    assert seconds(1500) < 3 * seconds(1)
