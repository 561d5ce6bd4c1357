from kgcrawl.fetch.http import HttpFetcher as Fetcher

__all__ = ["Fetcher"]
