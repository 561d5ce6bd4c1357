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


@pytest.mark.parametrize(
    ("head", "host", "written", "published"),
    [
        ("<html lang=en-US>", "example.org", "03/07/2019", "2019-03-07"),
        ("<html lang=en-US>", "example.org", "25/07/2019", "2019-07-25"),
        ("<html lang=en>", "example.org", "3/7/2019", "2019-03-07"),
        ("<html lang=en>", "example.co.uk", "03/07/2019", "2019-07-03"),
        ("<html lang=en><meta property=og:locale content=en_GB>", "example.org", "03/07/2019", "2019-07-03"),
        ("<html lang=fr>", "example.org", "03/07/2019", "2019-07-03"),
        ("", "example.org", "Sept. 5, 2019", "2019-09-05"),
        ("", "example.org", "5 Sept 2019", "2019-09-05"),
        ("", "example.org", "Jan. 5, 2019", "2019-01-05"),
    ],
)
def test_a_date_is_read_as_its_country_writes_it(head, host, written, published):
    assert read(article(f"<p>By Ada, {written}", head), url=f"http://{host}/").published == published


@pytest.mark.parametrize(
    "data",
    [
        '{"dateCreated": "2018-01-01", "datePublished": "2019-03-07"}',
        '{"dateCreated": "2018-01-01", "datePublished": "2019-03-07",}',
        '{"video": {"uploadDate": "2018-01-01"}, "datePublished": "2019-03-07"}',
        '{"comment": [{"datePublished": "2020-01-01"}], "datePublished": "2019-03-07"}',
        '[{"@type": "WebSite", "datePublished": "2010-01-01"}, {"@type": "Article", "datePublished": "2019-03-07"}]',
    ],
    ids=["created", "broken", "video", "comment", "site"],
)
def test_the_articles_own_date_of_publication_comes_first_in_its_data(data):
    assert read(article(head=f'<script type="application/ld+json">{data}</script>')).published == "2019-03-07"


@pytest.mark.parametrize(
    ("byline", "published"),
    [
        ("<p>Updated <time datetime=2021-02-03>February 3, 2021</time>", ""),
        ("<p><span>Last updated</span> <time datetime=2021-02-03>on Monday</time>", ""),
        ("<p><time datetime=2021-02-03>Updated on Monday</time>", ""),
        ("<dl><dt>Updated<dd><time datetime=2021-02-03>3 February 2021</time></dl>", ""),
        ("<p>Updated <time datetime=2021-02-03>today</time><p><time datetime=2019-03-07>Long ago</time>", "2019-03-07"),
        ("<p>Updated February 3, 2021. Published March 7, 2019", "2019-03-07"),
    ],
    ids=range(6),
)
def test_the_time_of_an_update_is_no_publication(byline, published):
    page = read(article(byline))
    assert (page.published, page.modified) == (published, "2021-02-03")


def test_a_comments_time_is_not_the_articles():
    comment = "<article class=comment-body><footer><time datetime=2024-01-02>Today</time></footer>Thanks</article>"
    assert read(article() + comment).published == ""
