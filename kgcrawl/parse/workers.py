"""The former home of these names; import them from `kgcrawl.parse.parser_pool`."""

from kgcrawl.parse.parser_pool import ParserPool, open_parser_pool

__all__ = ["ParserPool", "open_parser_pool"]
