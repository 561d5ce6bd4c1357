"""Tell readers' comments under an article from the replies of a thread, which have the same form."""

import re
from itertools import takewhile

from kgcrawl.parse.outline import HEADINGS, Box, Line
from kgcrawl.parse.regions import ancestors, names_of
from kgcrawl.parse.surroundings import Landmarks

_COMMENTS_NAME = re.compile(r"comment(?!ary)|disqus")
_REPLIES_NAME = re.compile(r"repl(?:y|ies)|responses|discussion|message")
_COMMENTS_HEADING = re.compile(
    r"\W*(?:\w+ )?(?:comments?|responses?|thoughts? on|(?:网友|读者|全部|最新)?(?:评论|留言))(?:\W|\d|$)", re.IGNORECASE
)
_FORUM_NAME = re.compile(
    r"(?:^|\s)(?:forum|bbs|thread|topic|question|discussion)(?:[-_]?(?:page|view|wrap\w*|container))?(?:\s|$)"
)
_FORUM_SOFTWARE = re.compile("forum|bbs")  # it may run inside a page of a blog
_BLOG_NAME = re.compile(r"h-?entry|entry-content|single-post|blog")
_ARTICLE_BYTES = 300  # the least that readers' comments can be about, unless the page says that it is an article
_SENTENCE_BYTES = 50
_HEADING_REACH = 6  # lines before the first comment, over its author and date


def start_of_comments(posts: list[Box], lines: list[Line], landmarks: Landmarks, is_article: bool) -> int | None:
    """Their first line, if the posts are comments. `is_article` is the page's own word for what it is."""
    title = landmarks.title_before(posts[0].first - 1)
    if title is None:
        return None
    section = list(takewhile(lambda box: box.first > title, ancestors(posts[0])))
    heading = _heading_before(posts[0].first, title, lines)
    named = [box for box in section if _COMMENTS_NAME.search(names_of(box))]
    replies = [box for box in section if _REPLIES_NAME.search(names_of(box))]
    starts = [box.first for box in named + replies] + ([] if heading is None else [heading])
    if not starts:
        return None
    start = min(starts)
    opening = [lines[place] for place in range(title + 1, start) if landmarks.inside[place]]
    said = [line for line in opening if line.size - line.linked >= _SENTENCE_BYTES]
    if not said:
        return None
    around = list(ancestors(said[0].box))
    if any(_FORUM_SOFTWARE.search(names_of(box)) for box in section):
        return None
    if is_article:
        return start
    if any(_FORUM_NAME.search(names_of(box)) for box in around):
        return None
    is_framed = any((box.tag == "article" and box.first <= title) or _BLOG_NAME.search(names_of(box)) for box in around)
    is_long = sum([line.size for line in said]) >= _ARTICLE_BYTES
    are_named = bool(named) or heading is not None
    return start if is_framed + is_long + are_named >= 2 else None


def _heading_before(first: int, title: int, lines: list[Line]) -> int | None:
    """The place of one such as "3 comments"."""
    places = range(max(title + 1, first - _HEADING_REACH), first)
    return next(
        (at for at in places if lines[at].box.tag in HEADINGS and _COMMENTS_HEADING.match(lines[at].text)), None
    )
