from tests.rdf.crawls import odd_crawl, told_crawl  # noqa: F401
