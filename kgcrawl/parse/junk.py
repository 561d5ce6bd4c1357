"""Name the pages that stand in for a real one, whatever their status says.

A bot check, a "not found", a maintenance notice and a script's empty shell all say little, and say it in set phrases.
An article about any of them mostly says more, so only short pages are looked at. A short one quotes the phrases,
explains them, or has a headline of its own.
"""

import re
from typing import NamedTuple

from kgcrawl.fetch.reasons import Reason
from kgcrawl.parse.outline import Line
from kgcrawl.parse.strings import size_of

_NOTICE_BYTES = 1200  # of prose in the main text; a page with more is not junk, whatever it says
_SHORT_NOTICE_BYTES = 400  # up to here, a phrase counts anywhere in the text, and not only in a title or at the start
_OPENING_LENGTH = 120
_NO_TEXT_BYTES = 25  # as in "Loading, please wait..."
_LOADING_BYTES = 150  # with more, what is loading is only a part of the page, such as its comments
_SHELL_BYTES = 300
_MOVED_LENGTH = 200
_FEW_LINKS = 3
_TITLE_PARTS = re.compile(r"\s[-–—|·:]\s|[|_]|: ")
_LEAD_BYTES = 150  # under a headline of its own, a page with more says more than its title's notice
_HEADLINE_WORDS, _HEADLINE_CHARACTERS = 3, 6  # the least, in English and in Chinese
_ABOUT = re.compile(
    r"^\W*(?:how (?:to|do|can|we|i)|why|what (?:is|are|does|to)"
    r"|fix(?:ing)?|solving|troubleshooting|understanding|handling)\b"
    r"|\bexplained\b|如何|怎么|怎样|为什么|什么是|解决(?!方案)|的原因"
)
_EXPLANATION = re.compile(
    r"\b(?:means|indicates|occurs|happens|stands for|refers to|status code|is an? (?:\w+ )?(?:test|code|response))\b"
    r"|是指|是一种|状态码"
)
# Quoted or supposed, a phrase is not said of this page.
_MENTION = re.compile(
    r"""["“「‘][^"“”「」\n]{1,80}["”」]|(?<!\w)['‘][^\n]{1,80}?'(?!\w)"""
    r"|(?<!checking )(?<!verifying )\b(?:if|when|whenever)\b[^,.\n]*|(?:如果|当(?!前))[^，。\n]*"
)
_AFTER_THE_LEAD = re.compile(r"(?<=.{30})(?:\.\s|。)", re.DOTALL)  # "Sorry." is not yet the first sentence


class _Notice(NamedTuple):
    reason: Reason
    title: re.Pattern[str]  # the whole of a title or heading, apart from the site's name
    phrase: re.Pattern[str]


def _notice(reason: Reason, titles: str, phrases: str) -> _Notice:
    """Each line is an alternative, in lower case."""
    title, phrase = ("|".join(line.strip() for line in lines.strip().splitlines()) for lines in (titles, phrases))
    return _Notice(reason, re.compile(rf"\W*(?:{title})\W*"), re.compile(phrase))


_NOTICES = (
    _notice(
        Reason.BOT_CHECK,
        r"""
        just a moment|one moment,? please|one more step|attention required|access denied|access blocked
        (?:security|bot|robot|browser|human) (?:check|verification)|captcha|ddos-guard|pardon our interruption
        (?:request|you are|you have been) (?:blocked|rejected)|too many requests|403 forbidden
        安全验证|人机验证|访问验证|验证码|安全檢查|访问受限|访问被拒绝
        """,
        r"""
        you(?:'re| are) (?:not a (?:ro)?bot|(?:a )?human)|are you a (?:robot|human|bot)|i(?:'m| am) not a robot
        (?:checking|verifying) (?:your browser|(?:if|that) the site connection|your connection)
        (?:complete|solve) the (?:security check|captcha|challenge)|enable javascript and cookies to continue
        (?:unusual|automated|suspicious) (?:traffic|requests|activity) from your|press (?:&|and) hold to confirm
        you have been blocked|your (?:request|ip(?: address)?) (?:was|has been) blocked|incapsula incident
        请完成.{0,6}验证|(?:拖动|滑动).{0,12}(?:验证|拼图)|访问过于频繁|(?:确认|验证)您?你?(?:是真人|不是机器人)|正在检查您的浏览器
        sie (?:kein (?:roboter|bot)|ein mensch) sind|n'êtes pas un robot|no (?:eres|es) un robot|вы не робот
        """,
    ),
    _notice(
        Reason.SOFT_404,
        r"""
        (?:error |http |oops\W* )?404(?:\W* ?(?:error|(?:page |file )?not found|错误|页面))?
        (?:oops\W* |sorry\W* |error\W* )?(?:(?:page|file|article|post|product|content|document) )?not found
        nothing (?:was )?found|no such page|(?:404\W*)?(?:页面|网页|文章|頁面)(?:不存在|未找到|没有找到|找不到了?)
        """,
        r"""
        (?:page|article|post|url|file|content) (?:that )?(?:you|requested).{0,40}(?:not|n't) (?:be )?(?:found|exist)
        (?:page|article|post|content) (?:that )?you.{0,40}(?:no longer (?:exists|available)|been (?:removed|deleted))
        (?:this|that|the|requested) (?:page|article|url) +(?:does(?: not|n't) exist|was not found|no longer exists)
        (?:this|that|the|requested) (?:page|article|url) (?:can(?:not|'t)|could(?: not|n't)) be found
        (?:can(?:not|'t)|could(?: not|n't)|unable to) (?:seem to )?find (?:the|that|this) page
        there is currently no text in this page
        (?:页面|网页|文章|内容|頁面|帖子).{0,6}(?:不存在|未找到|没有找到|找不到|已被?删除)
        找不到.{0,8}(?:页面|网页|頁面)
        ページが見つかりません
        seite (?:wurde |konnte )?(?:leider )?nicht gefunden|page (?:introuvable|non trouvée)
        página (?:no|não) encontrada|pagina non trovata|страница не найдена
        """,
    ),
    _notice(
        Reason.MAINTENANCE,
        r"""
        (?:(?:site|website) )?(?:is )?(?:under|down for) maintenance|maintenance mode|(?:site|website) maintenance
        (?:503 )?(?:service|site) (?:temporarily )?unavailable|temporarily unavailable
        (?:we'll )?be (?:right )?back(?: soon| shortly)?
        (?:500 )?internal server error|(?:502 )?bad gateway|(?:504 )?gateway time-?out|database error
        (?:系统|网站|網站|系統)(?:维护|升级|維護)中?|维护中|wartungsarbeiten|wartungsmodus
        """,
        r"""
        (?:down|offline|unavailable) (?:for|due to) (?:\w+ ){0,2}maintenance
        (?:site|shop|store|forum|service|we)\W.{0,20}closed (?:for|due to) (?:\w+ ){0,2}maintenance
        (?:is|are|we're|currently) (?:under|undergoing|performing|doing|carrying out) (?:\w+ ){0,2}maintenance
        maintenance(?s:.){0,120}(?:(?:come|check) back|try again) (?:later|soon|shortly|in )
        maintenance (?:is )?in progress|(?:we'll|we will|should) be back (?:online|soon|shortly)
        (?:site|service|server) is (?:temporarily|currently) (?:unavailable|offline|down)
        error establishing a database connection
        正在.{0,6}(?:维护|維護)|(?<![在常])(?:维护|維護)中(?![的心])|メンテナンス中
        wegen wartungsarbeiten|(?:site|est|actuellement) en maintenance
        en mantenimiento|em manutenção|технические работы
        """,
    ),
)
_LOADING = re.compile(
    r"^\W*(?:loading|please wait|(?:正在)?(?:加载|載入)|wird geladen|chargement|cargando)"
    r"(?:.{0,25}(?:[.][.]|…|中))?\W*$",
    re.MULTILINE,
)
_PLEA = re.compile(
    r"(?:enable|activate|turn on|requires?|needs?|without|启用|开启) ?javascript"
    r"|javascript (?:is |must be )?(?:en|dis|requ)"
)


_MOVED = re.compile(
    r"\W*(?:redirect(?:s|ing)? to|(?:this|the) (?:page|document|article) has (?:been )?moved"
    r"|重定向[到至]|weiterleitung nach)"
)


class Scripting(NamedTuple):
    """The signs that scripts make a page."""

    has_app: bool  # the element into which a framework writes
    app_is_empty: bool
    noscript: str  # what it says to browsers without scripts
    links: int
    has_only_menus: bool  # nothing stands between the site's header and footer
    has_heading: bool  # over links, it makes an index of the page
    has_run: bool  # it was rendered, and so is a shell only if its scripts failed


def junk_reason(title: str, heading: str, prose: str, is_dated: bool, scripting: Scripting | None) -> Reason | None:
    """`prose` is the page's main text without the lines that are links, and `is_dated` whether it was published."""
    if len(prose) > _NOTICE_BYTES or (size := len(prose.encode())) > _NOTICE_BYTES:
        return None
    title, heading, text = _plain(title[:_OPENING_LENGTH]), _plain(heading[:_OPENING_LENGTH]), _plain(prose)
    if reason := _notice_in(title, heading, text, size, is_dated):
        return reason
    return Reason.NEEDS_JAVASCRIPT if scripting and size <= _SHELL_BYTES and _is_shell(text, size, scripting) else None


def only_points_elsewhere(lines: list[Line], prose: str) -> bool:
    """Whether a page is no more than "Redirect to:" or "This page has moved" and a link, as a wiki's alias is."""
    if len(prose) > _MOVED_LENGTH:
        return False
    return any(
        _MOVED.match(_plain(line.text[:_OPENING_LENGTH])) and any(near.anchors for near in lines[place : place + 2])
        for place, line in enumerate(lines)
    )


def _notice_in(title: str, heading: str, text: str, size: int, is_dated: bool) -> Reason | None:
    names = [title, heading, text.partition("\n")[0][:_OPENING_LENGTH]]
    parts = {part for name in names for part in (name, *_TITLE_PARTS.split(name))}
    opening = text if size <= _SHORT_NOTICE_BYTES else text[:_OPENING_LENGTH]
    said = _unquoted(*dict.fromkeys(names), opening)
    titled = [notice for notice in _NOTICES if any(map(notice.title.fullmatch, parts))]
    suspects = [notice for notice in _NOTICES if notice in titled or notice.phrase.search(said)]
    if not suspects:
        return None
    if _ABOUT.search(heading if heading and heading in title else title) and size > size_of(heading) + _NO_TEXT_BYTES:
        return None
    is_title_enough = size <= _SHORT_NOTICE_BYTES and _EXPLANATION.search(text) is None
    if _is_a_headline(heading, title):
        if is_dated:
            return None
        is_title_enough &= size <= _LEAD_BYTES
        said = _unquoted(title, _AFTER_THE_LEAD.split(opening.removeprefix(heading), maxsplit=1)[0])
    for notice in suspects:
        if notice.phrase.search(said) or (
            notice in titled and (is_title_enough or notice.phrase.search(_unquoted(text)))
        ):
            return notice.reason
    return None


def _unquoted(*texts: str) -> str:
    return _MENTION.sub(" ", "\n".join(texts))


def _is_a_headline(heading: str, title: str) -> bool:
    """Whether the main heading names a subject, as the title does, and is itself no notice."""
    is_long = len(heading.split()) >= _HEADLINE_WORDS or size_of(heading) - len(heading) >= 2 * _HEADLINE_CHARACTERS
    if not is_long or not title.startswith(heading):
        return False
    unquoted = _unquoted(heading)
    return not any(notice.title.fullmatch(heading) or notice.phrase.search(unquoted) for notice in _NOTICES)


def _is_shell(text: str, size: int, scripting: Scripting) -> bool:
    """Whether a page has next to nothing to read until its scripts run."""
    if scripting.app_is_empty or (size <= _LOADING_BYTES and _LOADING.search(text)) or _PLEA.search(_unquoted(text)):
        return True
    if scripting.has_run:
        return False
    if size > _NO_TEXT_BYTES or (scripting.has_heading and scripting.links >= _FEW_LINKS):
        return False
    is_scripted = scripting.has_app or _PLEA.search(_plain(scripting.noscript)) is not None
    return is_scripted or scripting.has_only_menus or scripting.links < _FEW_LINKS


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")
