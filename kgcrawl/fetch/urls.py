"""URLs as a browser makes them. `resolve` gives the form that every other function here takes."""

import codecs
import re
from collections import Counter
from urllib.parse import quote

from ada_url import join_url

from kgcrawl.fetch.limits import Limits
from kgcrawl.fetch.reasons import Reason

_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_SAFE_IN_QUERY = "!$%&()*+,-./:;=?@[\\]^_`{|}~"

# `#/guide` or `#!guide`, up to any second `#`. A bare `#/` is the page itself.
_ROUTE = re.compile(r"(?:!/|!(?!/)|/)[^#]+")

_NOT_IN_IRI = re.compile(r"[^A-Za-z0-9\-._~!$&'()*+,;=:@/?%]|%(?![0-9A-Fa-f]{2})")
_NOT_PLAIN = re.compile(r"[^A-Za-z0-9\-._~!$&'*+,=:@/]")
# An escape in lower case, or one of a character that means the same without it.
_ODD_ESCAPE = re.compile(r"%(?:[a-f][0-9A-Fa-f]|[0-9A-F][a-f]|2[1789ADE]|3[0-9]|[46][1-9A-F]|[57][0-9A]|5F|7E)")
_NEEDS_NO_ESCAPE = re.compile(r"[A-Za-z0-9\-._~!'()*]")

_SESSION_IN_PATH = re.compile(r";(?i:jsessionid|phpsessid)=[^/;]*|/\((?:[ASF]\([\w-]{20,}\))+\)(?=/)")
_IDLE_PARAMETER = re.compile(
    r"""(?: utm_\w+ | [gd]clid | [gw]braid | gad_source | srsltid | fbclid | igshid | msclkid | yclid | t[tw]clid
          | mc_[ce]id | _ga | _gl | _hsenc | _hsmi | mkt_tok | spm_id_from | vd_source | bd_vid | hm(?:sr|pl|cu|kw|ci)
          | jsessionid | phpsessid | aspsessionid[a-z]* | cfid | cftoken | oscsid | zenid )=.*
        | spm=[\w-]+(?:\.[\w-]+){2,}
        | sess(?:ion)?_?id=(?=\d*[a-z])(?=[a-z]*\d)[a-z0-9]{24,}  # a short one may be a conference's session
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Elsewhere `sid` often names a story or a shop.
_PHPBB_SCRIPTS = ("/viewtopic.php", "/viewforum.php", "/memberlist.php", "/posting.php", "/ucp.php")
_PHPBB_SESSION = re.compile("sid=[0-9a-f]{32}")

_NOT_TEXT = frozenset(
    ending
    for kind in (
        "avif bmp eps gif heic ico jfif jpe jpeg jpg pbm pgm png ppm psd svg svgz tif tiff webp xbm xpm",
        "aac aif aiff amr au flac m3u m3u8 m4a mid midi mp2 mp3 oga ogg opus ra ram wav wma",
        "3gp asf avi f4v flv m4v mkv mov mp4 mpeg mpg ogv rm rmvb swf webm wmv",
        "7z bz2 cab gz hqx iso jar rar tar tbz tgz txz xz z zip zst",
        "apk bin deb dmg exe ipa msi pyc rpm torrent wasm whl",
        "caj chm djvu doc dvi epub mobi odp ods odt pps ppt pptx ps rtf wps xls xlsx",
        "css eot js mjs otf ttf woff woff2",
    )
    for ending in kind.split()
)


def resolve(href: str, base: str, encoding: str = "utf-8", routes: bool = False) -> str | None:
    """The URL that a browser would request for a link on a page in this charset; None unless it is http or https.

    The fragment is dropped. With `routes`, one that names a page of a script's own, as in `#/guide`, stays.
    """
    if not href.isascii() and "?" in href:
        href = _with_encoded_query(href, encoding)
    try:
        url = join_url(base, href)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    if "#" in url:
        url, _, fragment = url.partition("#")
        if routes and (route := _ROUTE.match(fragment)):
            url += f"#{route[0]}"
    return _without_userinfo(url) if "@" in url else url


def has_route(url: str) -> bool:
    """Whether the URL names a page that only a browser can show, as in `https://example.org/#/guide`."""
    return "#" in url


def without_route(url: str) -> str:
    """The part of the URL that a server sees."""
    return url.partition("#")[0]


def url_key(url: str) -> str:
    """What two spellings of one URL share. It is for finding duplicates, and is never requested."""
    if not _NOT_PLAIN.search(url):
        return url
    if has_route(url):
        document, _, route = url.partition("#")
        return f"{url_key(document)}#{_ODD_ESCAPE.sub(_usual_escape, as_iri(route))}"
    path, mark, query = _ODD_ESCAPE.sub(_usual_escape, as_iri(url)).partition("?")
    if ";" in path or "/(" in path:
        path = _SESSION_IN_PATH.sub("", path)
    if query:
        kept = _telling_parameters(path, query)
        mark, query = ("?", "&".join(kept)) if kept else ("", "")
    key = path + mark + query
    return url if key == url else key


def as_iri(url: str) -> str:
    """The URL with those characters escaped that a browser sends but RDF forbids."""
    if not _NOT_IN_IRI.search(url):
        return url
    if has_route(url):
        document, _, route = url.partition("#")
        return f"{as_iri(document)}#{as_iri(route.replace('#', '%23'))}"
    start = url.index("]") + 1 if url.startswith(("http://[", "https://[")) else 0
    return url[:start] + _NOT_IN_IRI.sub(lambda match: quote(match[0], safe=""), url[start:])


def without_login(address: str) -> str:
    """An address as it was typed, with or without a scheme, less any user and password."""
    return re.sub(r"^([^/?#@]*//)?[^/?#]*@", r"\1", address)


def origin(url: str) -> str:
    """Scheme, host and port, as in `https://example.org:8443`."""
    end = url.find("/", 8)
    return url if end < 0 else url[:end]


def host(url: str) -> str:
    """The host without its port. An IPv6 address keeps its brackets."""
    authority = origin(url).partition("://")[2]
    return authority if authority.endswith("]") else authority.rsplit(":", 1)[0]


def site(url: str) -> str:
    """The host, less a leading `www.`."""
    name = host(url).removesuffix(".")
    return name[4:] if name.startswith("www.") and "." in name[4:] else name


def server(url: str) -> str:
    """What politeness counts as one host: the site, and the port if the URL names one."""
    return site(url) + origin(url).partition("://")[2].removeprefix(host(url))


def url_refusal(url: str, limits: Limits) -> Reason | None:
    """Why the URL alone is reason enough not to request it."""
    if len(url) > limits.url_length:
        return Reason.URL_TOO_LONG
    if not url.startswith(("http://", "https://")):
        return Reason.UNSUPPORTED_SCHEME
    segments = url.partition("?")[0].removesuffix("/").split("/")[3:]
    if len(segments) > limits.path_depth:
        return Reason.PATH_TOO_DEEP
    if len(segments) > limits.path_repeats and _repeats(segments, limits.path_repeats):
        return Reason.PATH_REPEATS
    if segments and "." in segments[-1] and _is_not_text(url.partition("?")[0].rpartition("/")[2]):
        return Reason.NOT_TEXT
    return None


def _with_encoded_query(href: str, encoding: str) -> str:
    """Browsers send a query in the page's charset, and a character that it lacks as an HTML reference."""
    try:
        codec = codecs.lookup(encoding).name
    except LookupError:
        return href
    if codec.startswith("utf"):
        return href
    path, mark, query = href.partition("#")[0].partition("?")
    return path + mark + _NON_ASCII.sub(lambda run: _escaped(run[0], codec), query)


def _escaped(text: str, codec: str) -> str:
    try:
        return quote(text, safe=_SAFE_IN_QUERY, encoding=codec)
    except UnicodeError:
        return f"%26%23{ord(text)}%3B" if len(text) == 1 else "".join(_escaped(char, codec) for char in text)


def _without_userinfo(url: str) -> str:
    start = url.index("//") + 2
    at = url.rfind("@", start, url.index("/", start))
    return url if at < 0 else url[:start] + url[at + 1 :]


def _usual_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _NEEDS_NO_ESCAPE.match(character) else escape[0].upper()


def _telling_parameters(path: str, query: str) -> list[str]:
    kept = [parameter for parameter in query.split("&") if not _IDLE_PARAMETER.fullmatch(parameter)]
    if path.endswith(_PHPBB_SCRIPTS):
        return [parameter for parameter in kept if not _PHPBB_SESSION.fullmatch(parameter)]
    return kept


def _repeats(segments: list[str], limit: int) -> bool:
    if len(segments) - len(set(segments)) < limit:
        return False
    # Dates and numbered folders, as in /2001/01/01/01/, repeat innocently; the limit on depth bounds those.
    counts = Counter(segment for segment in segments if not (segment.isdigit() and len(segment) <= 2))
    return max(counts.values(), default=0) > limit


def _is_not_text(file_name: str) -> bool:
    stem, _, ending = file_name.partition(";")[0].lower().rpartition(".")
    if not stem or ending not in _NOT_TEXT:
        return False
    if ending == "gz":
        return not (stem.endswith(".xml") or "sitemap" in stem)
    return not (ending == "js" and file_name[0].isupper())  # /wiki/Node.js is an article
