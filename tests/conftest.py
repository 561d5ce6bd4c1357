import os

import pytest
from hypothesis import settings

from kgcrawl.crawl.outcome import Watcher
from kgcrawl.demo.crawling import crawl_example
from kgcrawl.demo.pages import LEXICON
from tests.support.shared import HOWNET_ZIP, SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Where the shared data is there, a test that skips for the want of it is looking in the wrong place."""
    report = yield
    if report.skipped and SHARED.is_dir() and "../shared" in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"skipped, though {SHARED} exists: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """Keep tests away from the user's caches, HowNet data and proxies, and from any download."""
    base = tmp_path_factory.getbasetemp()
    home = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "home"
    home.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.lower().endswith("_proxy") or name.startswith("XDG_"):
                patch.delenv(name)
        patch.setenv("HOME", str(home))
        patch.setenv("KGCRAWL_CACHE", str(home / "cache"))
        patch.setenv("KGCRAWL_HOWNET", "none")
        patch.setenv("KGCRAWL_HOWNET_URL", "http://127.0.0.1:1/resources.zip")
        yield home


@pytest.fixture(scope="session")
def hownet_zip():
    if not HOWNET_ZIP.exists():
        pytest.skip("needs the HowNet data in ../shared")
    return HOWNET_ZIP


@pytest.fixture(scope="session")
def example_crawl(tmp_path_factory, own_home):
    """The folder of a crawl of the demo's site. Copy it before changing it."""
    return crawl_example(tmp_path_factory.mktemp("example") / "crawl", str(LEXICON), Watcher()).folder
