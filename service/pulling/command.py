"""From the shipped part of the accurate model to a bundle in the user's folder."""

import errno
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from model_core.bundle.manifest import MANIFEST
from model_core.bundle.reader import ACCURATE_NAME, ENGLISH, Bundle
from model_core.bundle.saving import existing_bundle, remove_unfinished, save_bundle, sealed
from model_core.bundle.trained_part import ACCURATE, TrainedPart
from model_core.errors import BundleError, InputError
from service.pulling.download import download, downloaded, from_cache, from_folder, megabytes, say

_DEFAULT_FOLDER = Path("models")
_NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
_NO_RIGHT = errno.EACCES, errno.EPERM, errno.EROFS


def pull_accurate(to: Path | None, served: Path | None, source: Path | None, force: bool) -> None:
    """`served` is the folder that the server reads by default."""
    out = _destination((to or served or _DEFAULT_FOLDER).expanduser())
    pull = _Pull(TrainedPart.read(ACCURATE), Bundle(ENGLISH), out, force)
    try:
        print(f"{out}: {pull.run(source and source.expanduser())}")
    except KeyboardInterrupt:
        say("\ninterrupted; the same command goes on from here")
        raise
    except OSError as error:
        if error.errno in _NO_ROOM:
            remedy = "make room and run the command again, or choose another folder with --to"
        elif error.errno in _NO_RIGHT:
            remedy = "check the permissions, or choose a folder of your own with --to"
        else:
            raise
        raise InputError(f"{error.filename or out.parent}: {error.strerror}; {remedy}") from error
    is_served = served and served.resolve() in (out.resolve(), out.parent.resolve())
    flag = "" if is_served else f" --models {shlex.quote(str(out.parent))}"
    print(f'Start or restart the server, and send "model": "{ACCURATE_NAME}":')
    print(f"  syntagma serve{flag}\nOr parse a file:")
    print(f"  syntagma parse FILE --model {shlex.quote(str(out))}")


def _destination(folder: Path) -> Path:
    if folder.name == ACCURATE_NAME:
        return folder
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder; choose another with --to")
    if (folder / MANIFEST).exists():
        raise InputError(
            f"{folder} is itself a bundle, and one inside it would not be served; "
            "give --to a folder of bundles, such as the one that holds it"
        )
    return folder / ACCURATE_NAME


class _Pull:
    """Its unfinished work is in hidden folders beside `out`, which the server passes over."""

    def __init__(self, part: TrainedPart, base: Bundle, out: Path, force: bool) -> None:
        self._part, self._base, self._out, self._force = part, base, out, force
        self._downloads = out.with_name(f".{out.name}.download")

    def run(self, source: Path | None) -> str:
        # First without the lock, so that a finished pull needs no right to write.
        if self._is_current(old := self._existing()):
            assert old
            return f"{ACCURATE_NAME}@{old.manifest.version} is up to date"
        given = from_folder(self._part.origin, source) if source else None
        self._out.parent.mkdir(parents=True, exist_ok=True)
        with _alone(self._out):
            remove_unfinished(self._out)
            if self._is_current(old := self._existing()):
                assert old
                return f"{ACCURATE_NAME}@{old.manifest.version} is up to date"
            try:
                encoder = (old and self._part.encoder_of(old)) or self._encoder(given)
            finally:
                with suppress(OSError):
                    self._downloads.rmdir()  # if nothing came
            say("writing and checking the bundle")
            manifest, files = self._part.in_place_of(self._base, ACCURATE_NAME, encoder)
            label = save_bundle(self._out, manifest, files, old)
            shutil.rmtree(self._downloads, ignore_errors=True)
        return f"{label} is ready"

    def _existing(self) -> Bundle | None:
        try:
            return existing_bundle(self._out)
        except BundleError as error:
            if self._force:
                return None
            raise InputError(f"{self._out} is a damaged bundle; --force replaces it") from error

    def _is_current(self, old: Bundle | None) -> bool:
        """Another bundle may hold the user's own training, so it is replaced only on request."""
        if not old:
            return False
        if encoder := self._part.encoder_of(old):
            new = sealed(*self._part.in_place_of(self._base, ACCURATE_NAME, encoder))
            if (new.name, new.version) == (old.manifest.name, old.manifest.version):
                return True
        if not self._force:
            raise InputError(
                f"{self._out} holds {old.manifest.name}@{old.manifest.version}, which is not this "
                "release's; --force replaces it, and --to chooses another folder"
            )
        return False

    def _encoder(self, given: dict[str, Path] | None) -> dict[str, bytes]:
        origin = self._part.origin
        published = given or from_cache(origin)
        missing = {name: file.size for name, file in origin.files.items() if name not in published}
        self._check_room(sum(size - downloaded(self._downloads / n) for n, size in missing.items()))
        for name in missing:
            self._downloads.mkdir(exist_ok=True)
            published[name] = download(origin, name, self._downloads)
        say(f"converting {origin.repository}")
        return self._part.converted_encoder(published)

    def _check_room(self, to_download: int) -> None:
        # In 8 bits, the encoder takes at most a quarter of its published size.
        encoder = sum(file.size for file in self._part.origin.files.values()) // 4
        others = sum((self._base.path / file).stat().st_size for file in self._base.manifest.files)
        needed, free = to_download + encoder + others, shutil.disk_usage(self._out.parent).free
        if free < needed:
            cause = f"has {megabytes(free)} free, and {megabytes(needed)} are needed"
            raise OSError(errno.ENOSPC, cause, self._out.parent)


@contextmanager
def _alone(out: Path) -> Iterator[None]:
    """Replicas that share a volume may all pull at once."""
    lock = FileLock(out.with_name(f".{out.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say(f"waiting for another pull into {out}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
