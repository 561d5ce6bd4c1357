"""Find the posts of a thread. Under an article, readers' comments are boilerplate; in a forum they are the content."""

import re
from collections import defaultdict
from itertools import islice, pairwise

from kgcrawl.parse.outline import Box, Line
from kgcrawl.parse.regions import Flags, Weights, ancestors, names_of, shape_of

_BODY_TAGS = frozenset({"article", "div", "section", "td"})
_THREAD_NAME = re.compile(r"thread|topic|forum|bbs|question|answer|discussion|post_?-?list|posts\b")
_POST_NAME = re.compile(r"post|message|reply|answer")
_REPLY_NAME = re.compile("repl(?:y|ies)|answer|message")
_NO_POST = re.compile(r"signature|excerpt|preview|teaser|\.(?:col|row|grid)\b")
_COMMENT_NAME = re.compile("comment")
_LABEL_BYTES = 25  # a shorter line is rather a name, a date or a button than something said
_NEAR = 3  # the boxes whose names describe a post: its own, and two around it
_BODY_SHARE = 0.6  # of what the posts say, that their bodies do without signatures and the like
_ARTICLE_BYTES = 300  # the least that readers' comments can be about


def posts_of(boxes: list[Box], lines: list[Line], wanted: Flags, kept: Weights, is_declared: bool) -> list[Box]:
    """The body of each post, without its author and its buttons; none if the page is no thread.

    `kept` weighs the lines that trafilatura took for content, and `is_declared` is the page's own word for it.
    """
    said = Weights(
        line.size - line.linked - _LABEL_BYTES if want else 0 for line, want in zip(lines, wanted, strict=True)
    )
    groups = [(sum(map(said.of, group)), group) for group in _alike(boxes)]
    most = max((weight for weight, _ in groups), default=0)
    if most <= 0:
        return []
    # The boxes around the bodies say about as much, but in more lines.
    weight, posts = min(
        (each for each in groups if each[0] >= _BODY_SHARE * most),
        key=lambda each: sum(post.end - post.first for post in each[1]) / each[0],
    )
    names = " ".join(map(names_of, islice(ancestors(posts[0]), _NEAR)))
    is_the_content = 2 * sum(map(kept.of, posts)) > kept.total
    if _COMMENT_NAME.search(names) and kept.total < _ARTICLE_BYTES:
        return posts
    if _REPLY_NAME.search(names) and weight > kept.total and _stand_apart(posts):
        return posts
    if _POST_NAME.search(names) and is_the_content and _stand_apart(posts):
        return posts
    is_posts = _POST_NAME.search(names) or _COMMENT_NAME.search(names) or (is_declared and _stand_apart(posts))
    return posts if is_posts and (is_declared or _is_in_a_thread(posts[0])) else []


def _alike(boxes: list[Box]) -> list[list[Box]]:
    """The groups of named boxes that have one shape. Inner groups come first, and so win ties."""
    groups: defaultdict[str, list[Box]] = defaultdict(list)
    for box in boxes:
        if box.tag in _BODY_TAGS and box.attributes.get("class"):
            group = groups[shape_of(box)]
            if group and box.first < group[-1].end:  # of boxes that nest, the inner ones are the bodies
                group.pop()
            group.append(box)
    return [group for shape, group in reversed(groups.items()) if len(group) > 1 and not _NO_POST.search(shape)]


def _stand_apart(posts: list[Box]) -> bool:
    """An author's name or a button stands between each two, which is not so between the blocks of an article."""
    return all(one.parent is not other.parent and one.end < other.first for one, other in pairwise(posts))


def _is_in_a_thread(post: Box) -> bool:
    """Blogs call their comments threads too."""
    return any(_THREAD_NAME.search(names) and "comment" not in names for names in map(names_of, ancestors(post)))
