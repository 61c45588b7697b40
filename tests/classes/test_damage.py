"""Damaged class metadata never crashes an extraction, and what is lost is named."""

import mmap
import random
import struct

from support import cli
from support.jdks import jdk
from support.specimens import extract, run_specimens

ROUNDS = 20


def test_seeded_damage_to_metadata(folder):
    core = folder / "core"
    # Without verification, stack maps are worked out from the damaged bytecodes too.
    with run_specimens(jdk("17"), folder, ["-Xverify:none"]) as jvm:
        cli.run("capture", jvm.pid, "-o", core)
    (specimens,) = extract(core, "Specimens", folder / "whole")
    with open(core, "r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        (table,), (count,) = struct.unpack_from("<Q", data, 32), struct.unpack_from("<H", data, 56)
        segments = [struct.unpack_from("<8xQQ8xQ", data, table + index * 56) for index in range(1, count)]

        def position_of(address):
            return next((offset + address - base for offset, base, size in segments if 0 <= address - base < size), 0)

        # The class, and the bytes at and after all that it points to: its pool, methods and their code.
        klass = position_of(int(specimens["address"], 16))
        pointed = {position_of(word) for word in struct.unpack_from("<58Q", data, klass)} - {0}
        places = [place for start in sorted(pointed) for place in range(start, start + 8192) if data[place]]
        failures = set()
        for seed in range(ROUNDS):
            generator = random.Random(seed)
            saved = {place: data[place] for place in generator.sample(places, 10 + seed * 5)}
            for place in saved:
                data[place] = generator.choice([0, 0xff, generator.randrange(256), data[place] ^ 1])
            result = cli.run("classes", core, "--extract", "Specimens*", "-o", folder / f"{seed}", status=(0, 1, 3))
            assert bool(result.stderr) == bool(result.returncode)
            failures.update(line.partition("is not extracted: ")[2] for line in result.stderr.splitlines())
            for place, byte in saved.items():
                data[place] = byte
    assert failures - {""}
