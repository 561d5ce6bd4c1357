import pytest

from tests.parse.pages import ARTICLE, read


def article(byline="", head="", foot=""):
    return f"{head}<article><h1>Compilers</h1>{byline}{ARTICLE}</article><footer>{foot}</footer>"


@pytest.mark.parametrize(
    "page",
    [
        article(head="<meta name=citation_date content=2019/03/07>"),
        article(head="<meta name=DC.date content='Thu, 07 Mar 2019 10:00:00 GMT'>"),
        article(head='<script type="application/ld+json">[{"datePublished": "2019-03-07T23:30-08:00"}]</script>'),
        article("<time datetime=2019-03-07T10:00>Last week</time>"),
        article("<span itemprop=datePublished content=2019-03-07></span>"),
        article("<p>By Ada, March 7, 2019"),
        article("<p>7th of March 2019"),
        article("<p>7. März 2019"),
        article("<p>07.03.2019, 10:15"),
        article("<div>2019年3月7日 10:15 来源：新华社</div>"),
        article(foot="Posted on 7 Mar 2019"),
    ],
    ids=range(11),
)  # fmt: skip
def test_the_date_of_publication_is_read_in_any_usual_form(page):
    assert (read(page).published, read(page).modified) == ("2019-03-07", "")


def test_a_date_in_the_address_counts_last():
    url = "http://example.org/2018/05/06/compilers"
    assert [read(page, url=url).published for page in (article(), article("<p>2019-03-07"))] == [
        "2018-05-06",
        "2019-03-07",
    ]


@pytest.mark.parametrize(
    "page",
    [
        article(head="<meta property=article:modified_time content=2021-02-03T10:00Z>"),
        article("<p>Last updated: 2021-02-03"),
        article("<p>Last update:<p>Feb 3, 2021"),
        article(foot="This page was last edited on 3 February 2021, at 10:15."),
    ],
    ids=range(4),
)
def test_a_change_is_no_publication(page):
    found = read(page, headers=[("Last-Modified", "Sat, 01 Jan 2022 00:00:00 GMT")])
    assert (found.published, found.modified) == ("", "2021-02-03")


@pytest.mark.parametrize(
    ("header", "modified"),
    [("Sat, 01 Jan 2022 00:00:00 GMT", "2022-01-01"), ("Thu, 01 Jan 1970 00:00:00 GMT", ""), ("soon", "")],
)
def test_the_server_says_when_a_page_that_does_not_was_changed(header, modified):
    assert read(article(), headers=[("Last-Modified", header)]).modified == modified


def test_other_dates_are_not_the_pages():
    story = f"<p>On 7 March 2019 {'the council met and talked at length, and ' * 4}then it went home."
    assert read(article(story, foot="<a href=/old>An older story of ours, from 2018-01-02</a> © 2019")).published == ""
