"""Find HowNet's data, download it, and install it."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from kgcrawl.errors import HowNetError
from kgcrawl.hownet.dictionary import HowNet, open_hownet
from kgcrawl.hownet.errors import HowNetDownloadError
from kgcrawl.hownet.sources import PICKLED_RECORDS, opened_source
from kgcrawl.paths import cache_folder, replacing

__all__ = ["HowNetDownloadError", "find_hownet", "install_hownet", "installed_path"]


def find_hownet(source: str | None, download: bool = False) -> HowNet | None:
    """Look in `source`, KGCRAWL_HOWNET, what is installed, then OpenHowNet's folder. `none` asks for no HowNet.

    With `download`, HowNet is installed from OpenHowNet's address if it is in none of those places.
    """
    if source := (source or os.environ.get("KGCRAWL_HOWNET", "")).strip():
        return None if source.lower() == "none" else _named(source)
    if installed_path().exists():
        return open_hownet(installed_path(), "installed copy")
    if (openhownet_folder() / PICKLED_RECORDS).exists():
        return open_hownet(openhownet_folder(), "OpenHowNet's folder")
    return install_hownet(None) if download else None


def install_hownet(source: str | None) -> HowNet:
    """Keep a copy of a path or a URL, OpenHowNet's by default. Bad data leaves what was installed as it is."""
    source = source or default_address()
    installed_path().parent.mkdir(parents=True, exist_ok=True)
    if is_url(source):
        _download(source, installed_path())
    else:
        _keep(Path(source).expanduser(), installed_path())
    return open_hownet(installed_path(), "installed copy")


def installed_path() -> Path:
    return user_data_path("kgcrawl") / "hownet.zip"


def openhownet_folder() -> Path:
    # Not asked of OpenHowNet, whose import would slow every start.
    return Path.home() / ".openhownet" / "resources"


def default_address() -> str:
    """OpenHowNet's address, unless KGCRAWL_HOWNET_URL names a mirror."""
    if mirror := os.environ.get("KGCRAWL_HOWNET_URL"):
        return mirror
    from OpenHowNet.Download import OPENHOWNET_DATA_URL

    return str(OPENHOWNET_DATA_URL)


def _named(source: str) -> HowNet:
    if not is_url(source):
        return open_hownet(Path(source).expanduser())
    kept = cache_folder("hownet") / f"{_short_hash(source)}.zip"
    with suppress(HowNetError):  # not downloaded yet, or damaged since
        return open_hownet(kept, _public(source))
    _download(source, kept)
    return open_hownet(kept, _public(source))


def _download(url: str, archive: Path) -> None:
    from filelock import FileLock

    from kgcrawl.hownet.downloading import download_file

    fetched = cache_folder("hownet") / f"{_short_hash(url)}.download"  # the same each time, so that it can resume
    with FileLock(fetched.with_suffix(".lock")):
        try:
            download_file(url, fetched)
        except HowNetError as error:
            raise _failed_download(url, str(error)) from error
        try:
            _keep(fetched, archive)
        except HowNetError as error:
            raise _failed_download(url, "what came is not sound HowNet data") from error
        finally:
            fetched.unlink()


def _short_hash(url: str) -> str:
    return hashlib.sha256(url.encode()).hexdigest()[:24]


def _failed_download(url: str, cause: str) -> HowNetDownloadError:
    return HowNetDownloadError(
        f"HowNet could not be downloaded from {_public(url)} ({cause}); "
        "get OpenHowNet's resources.zip another way, then run `kgcrawl hownet install resources.zip`"
    )


def _keep(path: Path, archive: Path) -> None:
    open_hownet(path)  # refuses bad data before anything is replaced
    with replacing(archive) as scratch, opened_source(path) as source:
        source.pack(scratch)


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def _public(url: str) -> str:
    """Without a password or a signed query, as this goes into messages and the crawl's record."""
    return re.sub(r"(?<=://)[^/]*@|[?#].*", "", url)
