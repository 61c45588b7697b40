"""Damage that is aimed at the bytes of a core that a command reads."""

import collections
import contextlib
import os
import random
import resource
import subprocess
from pathlib import Path

from support import cli
from support import elf_cores as elf
from support.jdks import BUILD

MEMORY_CAP = 512 << 20
CPU_SECONDS = 20
IS_SANITIZED = b"__asan_init" in Path(cli.JLOUPE).read_bytes()


def limit(memory=MEMORY_CAP):
    """ASan's shadow memory does not fit under a kernel's limit, so it keeps the cap itself."""
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS * (1 + 3 * IS_SANITIZED),) * 2)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 30,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:4])  # Each worker's stack counts.
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))


CAPPED = {"preexec_fn": limit, "env": os.environ | {
    "ASAN_OPTIONS": f"hard_rss_limit_mb={3 * MEMORY_CAP >> 20}:max_allocation_size_mb={MEMORY_CAP >> 20}"}}


def trace(arguments, folder, drive):
    """For each place in jloupe's code, some of the reads that it made: address, size and the start of the struct."""
    log = folder / "reads.txt"
    drive([BUILD / "tests/cores/read_tracer", *arguments], env=os.environ | {"READ_LOG": str(log)})
    places = collections.defaultdict(list)
    for line in log.read_text().splitlines():
        *read, place = line.split(maxsplit=3)
        places[place].append(tuple(map(int, read)))
    return places


def header_reads(data):
    """Positions in the file, not addresses: the ELF header, the segments, and the start of each note."""
    table = [(elf.HEADER_SIZE + index * elf.SEGMENT.size + field, 8, 0)
             for index in range(len(elf.segments(data))) for field in (0, 8, 16, 32, 40)]
    notes = [(position, 4, 0) for _, start, body, end in elf.notes(data)
             for position in range(start, min(end, body + 400) - 3, 4)]
    return [[(32, 8, 0), (56, 2, 0)], table, table, notes]


def wrong_value(generator, old, size, base, sibling):
    top = 1 << 8 * size
    return generator.choice([
        0, top - 1, top // 2 - 1, top // 2, generator.randrange(top), generator.randrange(256),
        old ^ 1 << generator.randrange(8 * size), old + generator.choice([-8, -1, 1, 8]), old << 12,
        base, base, base >> 3, sibling, sibling, sibling,  # These tie lists into loops.
    ]) % top


@contextlib.contextmanager
def damaged(data, places, seed):
    """Spoils a few values for the time being, and gives a description of them."""
    generator = random.Random(seed)
    table, headers = elf.segments(data), header_reads(data) if generator.random() < 0.1 else None
    saved, told = [], []
    for _ in range(generator.choice([1, 2, 4, 8, 16])):
        reads = generator.choice(headers or places)
        (address, size, base), (other, _, _) = generator.choice(reads), generator.choice(reads)
        position, sibling = (address, other) if headers else (elf.position_of(table, each) for each in (address, other))
        if not position or position + size > len(data):
            continue
        if size > 8:
            skipped, size = generator.randrange(size - 7), generator.choice([1, 2, 4, 8])
            position += skipped
        old = data[position : position + size]
        new = wrong_value(generator, int.from_bytes(old, "little"), size, base,
                          int.from_bytes(data[sibling : sibling + size], "little"))
        data[position : position + size] = new.to_bytes(size, "little")
        saved.append((position, old))
        told.append(f"{position}:{data[position : position + size].hex()}")
    try:
        yield " ".join(told)
    finally:
        for position, old in reversed(saved):
            data[position : position + len(old)] = old


def run_to_end(command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, timeout=170, **options)
