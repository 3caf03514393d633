"""What an index is made from: files, and the members of tar archives."""

import lzma
import shutil
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from surfdom.errors import InputError
from surfdom.formats.maps import is_map
from surfdom.formats.meshes import MAX_MESH_MB, mesh_files, mesh_kind
from surfdom.search.inputs import Input, Listing
from surfdom.system.files import STRUCTURE_ENDING, scratch_folder, short_digest

_DAMAGE = (tarfile.TarError, EOFError, zlib.error, lzma.LZMAError, OSError)


@dataclass(frozen=True)
class Source:
    item: Input
    member: tuple[str, int, int] | None = None  # its name, place and size in the archive `item.file`

    def as_row(self) -> dict[str, Any]:
        return {**vars(self.item), "file": str(self.item.file), "member": self.member}

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> "Source":
        fields = {**row, "file": Path(row["file"])}
        member = fields.pop("member")
        return cls(Input(**fields), member and tuple(member))

    @property
    def origin(self) -> str:
        item = self.item
        return short_digest(
            [
                str(item.file.resolve()),
                self.member and self.member[0],
                item.chain,
                item.residues,
                item.assembly,
            ]
        )

    @property
    def key(self) -> str:
        """Changes when the file does."""
        stamps = [
            (file.stat().st_size, file.stat().st_mtime_ns)
            for file in mesh_files(self.item.file)
            if file.exists()
        ]
        return short_digest([self.origin, stamps, self.item.label])


def list_sources(listing: Listing) -> list[Source]:
    """An archive's other members, and damage in it, join the listing's `skipped`."""
    for folder in listing.indexes:
        raise InputError(f"{folder} is an index already; a search takes several at once")
    sources = list(map(Source, listing.inputs))
    for archive in listing.archives:
        others = 0
        try:
            with tarfile.open(archive.file) as members:
                for member in (member for member in members if not member.isdir()):
                    path, name = Path(PurePosixPath(member.name).name), f"{archive.name}/{member.name}"
                    is_known = (
                        STRUCTURE_ENDING.search(path.name)
                        or is_map(path)
                        or mesh_kind(path) not in (None, "vert", "face")
                    )
                    if (
                        member.isreg()
                        and not member.issparse()
                        and is_known
                        and not path.name.startswith(".")
                        and member.size <= MAX_MESH_MB * 10**6
                    ):
                        sources.append(
                            Source(
                                replace(archive, name=name), (member.name, member.offset_data, member.size)
                            )
                        )
                    else:
                        others += 1
        except _DAMAGE as error:
            problem = f"{archive.name}: not a whole tar archive ({str(error).splitlines()[0]})"
            if not archive.is_optional:
                raise InputError(problem) from None
            listing.skipped.append(problem)
        if others:
            listing.skipped.append(
                f"{archive.name}: {others} members that are no structure, map or mesh file"
            )
    return sources


@contextmanager
def on_disk(sources: Sequence[Source]) -> Iterator[list[Input]]:
    """Members are copied to a scratch folder, under names of our own making."""
    with scratch_folder() as scratch, ExitStack() as stack:
        archives: dict[Path, tarfile.TarFile] = {}
        items = []
        for at, source in enumerate(sources):
            if source.member is None:
                items.append(source.item)
                continue
            name, member = source.member[0], tarfile.TarInfo()
            member.offset_data, member.size = source.member[1:]
            if source.item.file not in archives:
                archives[source.item.file] = stack.enter_context(tarfile.open(source.item.file))
            copy = scratch / str(at) / PurePosixPath(name).name[-200:]
            copy.parent.mkdir()
            with copy.open("wb") as stream:
                shutil.copyfileobj(archives[source.item.file].extractfile(member), stream)  # type: ignore[arg-type]
            items.append(replace(source.item, file=copy))
        yield items
