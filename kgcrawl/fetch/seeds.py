"""Seeds, as people type them or save them in a file."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from ada_url import URL, HostType
from w3lib.encoding import read_bom

from kgcrawl.errors import SettingsError
from kgcrawl.fetch.urls import resolve

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:[/\\]|(?:https?|mailto|javascript|data|tel|urn|about):", re.IGNORECASE)
_COMMENT = re.compile(r"(?:^|\s)#.*")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))  # these come along when an address is copied
_MORE_THAN_ONE = re.compile(r"[\t\r\n]|\shttps?://|^[^?]*[,;，；]https?://", re.IGNORECASE)
_FILE_NAME = re.compile(r"[^/:?]+\.(?:txt|csv|tsv)", re.IGNORECASE)  # no host ends so
_HOST = re.compile(r"[\w.-]+|\[.+\]")
_EXAMPLE = "write it as https://example.org/page"


@dataclass(frozen=True, slots=True)
class Seed:
    url: str  # without the credentials
    credentials: tuple[str, str] | None = field(default=None, repr=False)


def parse_seed(text: str) -> Seed:
    """Without a scheme, a name gets https; an IP address, localhost and any port but 443 get http."""
    typed = _unwrapped(text).replace("：//", "://", 1)  # as a Chinese keyboard types it
    if "\ufffd" in typed or "\0" in typed:
        raise SettingsError("a seed is not UTF-8 text; save the file as UTF-8")
    if _MORE_THAN_ONE.search(typed):
        raise _unusable(typed, "holds more than an address; give each one alone")
    if _FILE_NAME.fullmatch(typed):
        raise _unusable(typed, "is the name of a file; give a file of addresses with --seeds")
    try:
        parsed = URL(typed) if _SCHEME.match(typed) else _with_scheme(typed)
    except ValueError:
        raise _unusable(typed, f"is not a web address; {_EXAMPLE}") from None
    url = resolve(parsed.href, parsed.href)
    if url is None:
        raise _unusable(typed, "is not an http or https address, and no other kind can be crawled")
    if not _HOST.fullmatch(parsed.hostname):  # the URL standard lets `example.org,news` pass
        raise _unusable(typed, f"is not a web address; {_EXAMPLE}")
    has_login = parsed.username or parsed.password
    return Seed(url, (unquote(parsed.username), unquote(parsed.password)) if has_login else None)


def read_seeds(path: Path | str) -> list[Seed]:
    """One address a line, in order and without repeats. Blank lines and comments (#) are skipped."""
    seeds = []
    for number, line in enumerate(_lines(Path(path)), 1):
        if typed := _unwrapped(_COMMENT.sub("", line.translate(_INVISIBLE))):
            try:
                seeds.append(parse_seed(typed))
            except SettingsError as error:
                raise SettingsError(f"{path}, line {number}: {error}") from None
    return list(dict.fromkeys(seeds))


def _lines(path: Path) -> list[str]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SettingsError(f"cannot read the seeds in {path}: {error.strerror}") from error
    encoding, bom = read_bom(data)
    # A comment may be in any charset; bytes that are not UTF-8 matter only in an address.
    return re.split(r"\r\n?|\n", data[len(bom or b"") :].decode(encoding or "utf-8", "replace").rstrip("\x1a"))


def _unwrapped(text: str) -> str:
    """Without the quotes that a spreadsheet adds, or the angle brackets of an e-mail."""
    text = text.translate(_INVISIBLE).strip()
    return text[1:-1].strip() if text[:1] + text[-1:] in ('""', "''", "<>", "“”") else text


def _with_scheme(typed: str) -> URL:
    address = typed.removeprefix("//")
    if address.startswith(("/", "\\", ".", "~")):
        raise ValueError(typed)
    parsed = URL(f"https://{address}")
    local = parsed.hostname == "localhost" or parsed.hostname.endswith(".localhost")
    if parsed.host_type == HostType.IPV4 and parsed.hostname not in address:  # "12" would become 0.0.0.12
        raise ValueError(typed)
    if not (local or parsed.port or parsed.host_type == HostType.IPV6 or "." in parsed.hostname.strip(".")):
        raise ValueError(typed)  # a bare word, such as a column's heading
    if parsed.username and not parsed.password:
        raise ValueError(typed)  # an e-mail address
    plain = URL(f"http://{address}")
    if plain.port == "443":
        return parsed
    return plain if local or parsed.port or parsed.host_type != HostType.DEFAULT else parsed


def _unusable(typed: str, why: str) -> SettingsError:
    shown = re.sub(r"(?s)^([a-zA-Z]+://)?.*@", r"\1***@", typed)
    return SettingsError(f"the seed {shown[:200]!r} {why}")
