import pytest

from kgcrawl.errors import SettingsError
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.scope import Scope

SEEDS = ["https://www.example.test/start"]


def test_same_site():
    urls = ["http://example.test:8080/a", "https://news.example.test/", "https://example.test.other.test/"]
    assert [Scope(SEEDS, same_site=True).refusal(url, 1) for url in urls] == [None, Reason.OFF_SITE, Reason.OFF_SITE]
    assert [Scope(SEEDS).refusal(url, 99) for url in urls] == [None] * 3


@pytest.mark.parametrize(
    ("path", "depth", "reason"),
    [
        ("/news/1", 2, None),
        ("/news/1", 3, Reason.TOO_DEEP),
        ("/sport/1", 3, Reason.NOT_ALLOWED),
        ("/news/1?print", 1, Reason.DENIED),
        ("/%E8%BD%AF%E4%BB%B6", 1, None),
        ("/?q=%C8%ED%BC%FE", 1, None),
    ],
)
def test_patterns_and_depth(path, depth, reason):
    scope = Scope(SEEDS, allow=["/news/", "软件"], deny=[r"\?print$"], max_depth=2)
    assert scope.refusal("https://example.test" + path, depth) is reason


@pytest.mark.parametrize(("pattern", "message"), [("*.pdf", r"--deny '\*\.pdf'.*write \.\*"), ("", "empty")])
def test_a_bad_pattern_is_explained(pattern, message):
    with pytest.raises(SettingsError, match=message):
        Scope(SEEDS, deny=[pattern])
