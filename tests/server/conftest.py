import pytest

from tests.server.cellar import crawl_cellar
from tests.server.serving import serving
from tests.support.site import Site


@pytest.fixture(scope="package")
def server(example_crawl):
    with serving(example_crawl) as running:
        assert running.ask("ASK {}").ok  # the graph is built, so the editor need not wait for it
        yield running


@pytest.fixture(scope="package")
def bait():
    """A site that hostile Markdown points at."""
    with Site() as site:
        yield site


@pytest.fixture(scope="package")
def cellar(tmp_path_factory, own_home, bait):
    return crawl_cellar(tmp_path_factory.mktemp("cellar"), bait.origin)


@pytest.fixture(scope="package")
def cellar_server(cellar):
    with serving(cellar.folder) as running:
        assert running.ask("ASK {}").ok  # the graph is built, so the editor need not wait for it
        yield running
