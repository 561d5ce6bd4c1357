from contextlib import ExitStack, nullcontext
from functools import cache

import pytest

from kgcrawl.crawl import downloader
from kgcrawl.fetch.limits import Limits
from kgcrawl.parse.parser_pool import open_parser_pool


@pytest.fixture(scope="module", autouse=True)
def shared_workers(request):
    """The crawls of a module share real parser workers, since starting one takes longer than most crawls here."""
    with ExitStack() as pools, pytest.MonkeyPatch.context() as patch:

        @cache
        def pool_for(user_agent):
            return pools.enter_context(open_parser_pool(1, None, Limits(), user_agent))

        if not getattr(request.module, "NEEDS_OWN_WORKERS", False):
            patch.setattr(downloader, "open_parser_pool", lambda *arguments: nullcontext(pool_for(arguments[-1])))
        yield
