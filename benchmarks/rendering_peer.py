"""Crawl4AI's browser on a site, for benchmarks.rendering. It runs in an environment that has Crawl4AI.

python rendering_peer.py BROWSER OUT {discover,given} URL...
"""

import asyncio
import json
import sys
from functools import partialmethod
from pathlib import Path

PAGES_AT_ONCE = 4
CONTENT = "css:h2"  # it is told what to wait for, which kgcrawl is not


def use_browser(executable: str) -> None:
    """Crawl4AI takes no path of a browser, and both crawlers must have the same one."""
    from playwright.async_api import BrowserType

    BrowserType.launch = partialmethod(BrowserType.launch, executable_path=executable)


async def crawl(executable: str, out: str, mode: str, *urls: str) -> None:
    use_browser(executable)
    from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig, SemaphoreDispatcher
    from crawl4ai.deep_crawling import BFSDeepCrawlStrategy

    options = {"cache_mode": CacheMode.BYPASS, "verbose": False, "wait_for": CONTENT, "mean_delay": 0, "max_range": 0}
    async with AsyncWebCrawler(config=BrowserConfig(verbose=False)) as crawler:
        if mode == "discover":
            strategy = BFSDeepCrawlStrategy(max_depth=5)
            config = CrawlerRunConfig(deep_crawl_strategy=strategy, semaphore_count=PAGES_AT_ONCE, **options)
            results = await crawler.arun(urls[0], config=config)
        else:
            dispatcher = SemaphoreDispatcher(semaphore_count=PAGES_AT_ONCE)
            results = await crawler.arun_many(list(urls), config=CrawlerRunConfig(**options), dispatcher=dispatcher)
    Path(out).write_text(json.dumps([str(result.markdown or "") for result in results]))


if __name__ == "__main__":
    asyncio.run(crawl(*sys.argv[1:]))
