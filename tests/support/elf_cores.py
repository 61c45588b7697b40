"""Taking ELF cores apart and putting them together."""

import mmap
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PAGE = 4096
PT_LOAD, PT_DYNAMIC, PT_NOTE = 1, 2, 4
ET_DYN, ET_CORE = 3, 4
NT_PRSTATUS, NT_PRPSINFO, NT_AUXV, NT_FILE = 1, 3, 6, 0x46494C45
HEADER_SIZE = 64
SEGMENT = struct.Struct("<IIQQQQQQ")


@dataclass
class Segment:
    type: int
    flags: int
    offset: int
    address: int
    physical: int
    size: int
    memory_size: int
    alignment: int = PAGE

    def pack(self) -> bytes:
        return SEGMENT.pack(*vars(self).values())


def header(kind: int, count: int, table: int = HEADER_SIZE, sections: int = 0) -> bytes:
    return struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", kind, 62, 1, 0, table, sections, 0, HEADER_SIZE,
                       SEGMENT.size, min(count, 0xFFFF), 64, int(sections > 0), 0)


def note(kind: int, body: bytes, owner: bytes = b"CORE\0") -> bytes:
    return struct.pack("<III", len(owner), len(body), kind) + b"".join(
        part + bytes(-len(part) % 4) for part in (owner, body))


def segments(data: Any) -> list[Segment]:
    table, count = struct.unpack_from("<Q16xH", data, 32)
    return [Segment(*SEGMENT.unpack_from(data, table + index * SEGMENT.size)) for index in range(count)]


def notes(data: Any) -> Iterator[tuple[int, int, int, int]]:
    """The type of each, and the positions of its header, its body and its end."""
    (segment,) = [each for each in segments(data) if each.type == PT_NOTE]
    position = segment.offset
    while position < segment.offset + segment.size:
        name_size, size, kind = struct.unpack_from("<III", data, position)
        body = position + 12 + name_size + -name_size % 4
        yield kind, position, body, body + size
        position = body + size + -size % 4


def mapped_files(data: Any) -> list[tuple[int, int, Path]]:
    ((body, end),) = [(body, end) for kind, _, body, end in notes(data) if kind == NT_FILE]
    (count,) = struct.unpack_from("<Q", data, body)
    paths = data[body + 16 + 24 * count : end].decode().split("\0")
    return [(*struct.unpack_from("<QQ", data, body + 16 + 24 * index), Path(paths[index])) for index in range(count)]


def position_of(table: list[Segment], address: int) -> int:
    """In the file; 0 if the core does not hold the address."""
    return next((each.offset + address - each.address for each in table
                 if each.type == PT_LOAD and 0 <= address - each.address < each.size), 0)


def hide_paths(core: Path, folder: Path) -> Path:
    """Makes the core name another folder, which does not exist, as if it had been moved to another machine."""
    elsewhere = str(folder)[:-2] + " ?"
    with open(core, "r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        ((body, end),) = [(body, end) for kind, _, body, end in notes(data) if kind == NT_FILE]
        data[body:end] = data[body:end].replace(bytes(folder), elsewhere.encode())
    return Path(elsewhere)
