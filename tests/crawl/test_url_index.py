from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.crawl import url_index

URLS = st.text("abAB/é数", min_size=1, max_size=3)


@given(st.lists(URLS, unique_by=str.lower), st.lists(URLS), st.sampled_from([hash, len]))
def test_it_finds_what_a_dictionary_would(stored, offered, hashing):
    index, urls = url_index.UrlIndex(), list(stored)
    with patch.object(url_index, "_MOST_RECENT", 3), patch.object(url_index, "hash", hashing, create=True):
        index.extend(stored, [None if url == url.lower() else url.lower() for url in stored])
        index.sort()
        for url in offered + stored:
            numbers = {known.lower(): number for number, known in enumerate(urls)}
            assert index.find(url.lower()) == numbers.get(url.lower())
            if url.lower() not in numbers:
                assert index.add(url, url.lower()) == len(urls)
                urls.append(url)
    assert list(index) == urls
