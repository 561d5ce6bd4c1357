from dataclasses import replace

import pytest

from kgcrawl.fetch.reasons import Reason
from kgcrawl.parse.parser import parse
from tests.parse.pages import ARTICLE, read, response, urls

SITE = "<nav><a href=/>Home</a> <a href=/a>About</a> <a href=/b>Blog</a></nav><main>{}</main><footer>Copyright</footer>"
SCRIPT = "<script src=app.js></script>"


@pytest.mark.parametrize(
    ("title", "body", "reason"),
    [
        ("Just a moment...", "<noscript>Turn scripts on</noscript>", Reason.BOT_CHECK),
        ("Shop", "<p>Please verify that you are a human to go on.", Reason.BOT_CHECK),
        ("安全验证", "<p>请拖动滑块完成验证", Reason.BOT_CHECK),
        ("Page not found | Shop", "<p>Try a search.", Reason.SOFT_404),
        ("Shop", "<h1>Oops!</h1><p>The page you’re looking for doesn’t exist.", Reason.SOFT_404),
        ("提示", "<p>很抱歉，您访问的页面不存在", Reason.SOFT_404),
        ("Laden", "<h1>Seite nicht gefunden</h1>", Reason.SOFT_404),
        ("Shop", "<p>We are currently down for scheduled maintenance.", Reason.MAINTENANCE),
        ("Maintenance", "<p>Please come back later.", Reason.MAINTENANCE),
        ("Shop", "<p>The site is closed for maintenance. Try again tomorrow.", Reason.MAINTENANCE),
        ("公告", "<p>网站正在升级维护，请稍后访问", Reason.MAINTENANCE),
        ("Shop", f"<p>Loading products...{SCRIPT}", Reason.NEEDS_JAVASCRIPT),
        ("Shop", f"<div id=__next></div>{SCRIPT}", Reason.NEEDS_JAVASCRIPT),
        ("Shop", SCRIPT, Reason.NEEDS_JAVASCRIPT),
        ("Blog", f"<div id=app><h1>Blog</h1>{'<p><a href=/post>A post</a>' * 5}</div>{SCRIPT}", None),
        ("404 Not Found", f"<h1>404 Not Found</h1>{ARTICLE}", None),
        ("Errors", f"{ARTICLE * 3}<p>The page you asked for was not found, it says.", None),
        ("Maintenance", "<p>Oil the chain every month, and replace the pads when they are worn.", None),
        ("Bicycle maintenance", "<p>Oil the chain.", None),
        ("Docks", f"<p>Loading docks open at nine and close at five.{SCRIPT}", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_notice_is_named_and_a_page_about_one_is_not(title, body, reason):
    assert read(f"<title>{title}</title>{SITE.format(body)}").junk is reason


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        ("<div id=app>Loading ...</div>", Reason.NEEDS_JAVASCRIPT),
        ("<div id=app>Hello</div><noscript>Please enable JavaScript</noscript>", None),
    ],
)
def test_a_rendered_page_is_a_shell_only_if_its_scripts_failed(html, reason):
    assert parse(replace(response(html), rendered=True)).junk is reason


@pytest.mark.parametrize(
    ("body", "is_kept"),
    [
        ("<h1>UNIX</h1><div class=redirectMsg><p>Redirect to:</p><ul><li><a href=/unix>Unix</a></ul></div>", False),
        ("<p>This page has moved to <a href=/unix>a new place</a>.", False),
        (f"<p>Redirecting to <a href=/unix>a file</a> is done by the shell.{ARTICLE}", True),
    ],
    ids=["alias", "moved", "article"],
)
def test_a_page_that_only_points_elsewhere_is_followed_and_not_kept(body, is_kept):
    page = read(SITE.format(body))
    assert page.noindex != is_kept
    assert "http://example.org/unix" in urls(page)


@pytest.mark.parametrize(
    ("title", "text"),
    [
        (
            "How to fix 404 Not Found",
            "The page you asked for was not found? Check the rewrite rules, then reload nginx.",
        ),
        ("404 Not Found", "This status code indicates that the server has no resource at the address."),
        ("CAPTCHA", "A CAPTCHA is a test that tells people from programs."),
        ("Wording", "Write “This page could not be found”, and offer a search box."),
        ("Routing", "When the requested page does not exist, the router calls your fallback."),
        (
            "Resetting your password",
            "Open the log-in form and type your address. Then complete the captcha and send it.",
        ),
        (
            "Access denied: a history of locks",
            "Locks are as old as doors, and people have picked them for as long. " * 3,
        ),
        (
            "Notes from Tuesday",
            "<p>March 7, 2019<p>The site is temporarily unavailable far too often, so we are moving it.",
        ),
        ("Pool news", "The swimming pool is closed for maintenance on Monday."),
        ("网页不存在怎么办", "先检查地址是否正确，再查看服务器的日志和重写规则。"),
        ("保养", "在日常维护中，应当每月给链条上油。"),
    ],
    ids=lambda value: value[:20],
)
def test_a_short_page_about_a_notice_is_none(title, text):
    assert (
        read(f"<meta charset=utf-8><title>{title} | Notes</title>{SITE.format(f'<h1>{title}</h1><p>{text}')}").junk
        is None
    )


@pytest.mark.parametrize(
    ("title", "text", "reason"),
    [
        ("Acme Garden Supply", "We are down for maintenance. Call us instead.", Reason.MAINTENANCE),
        ("Error 404: we lost that one", "Try the search box.", Reason.SOFT_404),
        ("Something went wrong", "Sorry. The page you are looking for does not exist.", Reason.SOFT_404),
        ("Not found", "This means that the page you wanted does not exist.", Reason.SOFT_404),
        ("example.org", "Checking if the site connection is secure", Reason.BOT_CHECK),
        ("Shop", 'The requested URL "/old" was not found on this server.', Reason.SOFT_404),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_notice_may_have_a_headline_or_an_explanation(title, text, reason):
    assert read(f"<title>{title}</title>{SITE.format(f'<h1>{title}</h1><p>{text}')}").junk is reason
