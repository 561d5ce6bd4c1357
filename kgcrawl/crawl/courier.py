from kgcrawl.crawl.downloader import Downloader as Courier  # noqa: F401
