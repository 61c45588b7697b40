"""The first inputs of each fuzz target: the files in seeds/NAME, and those that are built here."""

import struct
import subprocess
from pathlib import Path

from support import elf_cores as elf
from support.hprof import small_dump
from support.jdks import jdk
from support.jvm import compile_program
from support.wire import pack, text

HERE = Path(__file__).parent
NAMES = sorted(path.name.removesuffix("_fuzzer.c") for path in HERE.glob("*_fuzzer.c"))
START = 0x100000  # MEMORY_START


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def small_libjvm() -> bytes:
    """A library as it lies in memory, with just enough tables for its version, its flags and a counter."""
    image = bytearray(elf.HEADER_SIZE + 2 * elf.SEGMENT.size)

    def put(data: bytes) -> int:
        image.extend(data + bytes(-len(data) % 8))
        return START + len(image) - len(data) - -len(data) % 8

    def string(value: str) -> int:
        return put(value.encode() + b"\0")

    statics = {
        "Abstract_VM_Version::_s_vm_release": string("21"),
        "Abstract_VM_Version::_s_internal_vm_info_string": string("VM (21)"),
        "Abstract_VM_Version::_vm_security_version": 0,
        "Abstract_VM_Version::_vm_major_version": 21,
        "SystemDictionary::_well_known_klasses[SystemDictionary::Object_klass_knum]": 8,
        "StubRoutines::_call_stub_return_address": 8,
        "Flag::flags": put(words(string("UseG1GC"), 0, put(words(1)), string("Text"), 8, put(words(string("a"))))),
        "Flag::numFlags": 2,
        "PerfMemory::_prologue": put(words(16, 1, 24, 0, 24) + b"counter\0"),
    }
    fields = {"Klass::_name": 0, "Flag::_name": 0, "Flag::_type": 8, "Flag::_addr": 16,
              "PerfDataPrologue::entry_offset": 0, "PerfDataPrologue::num_entries": 8,
              "PerfDataEntry::name_offset": 0, "PerfDataEntry::vector_length": 8, "PerfDataEntry::entry_length": 16}
    small = string("const int")
    rows = [words(*map(string, name.split("::", 1)), 0, 1, put(words(value))) for name, value in statics.items()]
    rows += [words(*map(string, name.split("::")), small * name.endswith("_type"), 0, offset)
             for name, offset in fields.items()]
    exported = {"Structs": put(b"".join(rows) + words(0)), "StructEntryArrayStride": 40}
    columns = {"TypeName": 0, "FieldName": 8, "TypeString": 16, "IsStatic": 24, "Offset": 32, "Address": 32}
    exported |= {f"StructEntry{column}Offset": offset for column, offset in columns.items()}
    numbers = put(words(string("int"), 4, string("Flag"), 24, 0))
    for table, key, value in ("Type", "TypeName", "Size"), ("IntConstant", "Name", "Value"), (
            "LongConstant", "Name", "Value"):
        exported |= {f"{table}s": numbers, f"{table}EntryArrayStride": 16, f"{table}Entry{key}Offset": 0,
                     f"{table}Entry{value}Offset": 8}
    names, symbols = b"", b""
    for name, number in exported.items():
        symbols += struct.pack("<IBBHQQ", len(names), 0x12, 0, 1, put(words(number)) - START, 8)
        names += f"gHotSpotVM{name}\0".encode()
    gnu_hash = struct.pack("<6I", 1, len(exported) - 1, 0, 0, len(exported) - 1, 1)
    dynamic = put(words(0x6FFFFEF5, put(gnu_hash), 5, put(names), 6, put(symbols), 0, 0)) - START
    start = (elf.header(elf.ET_DYN, 2) + elf.Segment(elf.PT_LOAD, 6, 0, 0, 0, len(image), len(image)).pack() +
             elf.Segment(elf.PT_DYNAMIC, 6, dynamic, dynamic, 0, 64, 64).pack())
    return start + image[len(start):] + words(START, START + len(image) + 24, START + dynamic) + b"/libjvm.so\0"


def cores() -> list[bytes]:
    library = small_libjvm()
    library += bytes(-len(library) % elf.PAGE)
    notes = (elf.note(elf.NT_PRSTATUS, bytes(112) + words(*[START] * 28)) + elf.note(elf.NT_PRPSINFO, bytes(32)) +
             elf.note(elf.NT_AUXV, words(33, 2 * START)) + elf.note(0x4A4C0001, words(1, 1), b"JLOUPE\0") +
             elf.note(0x4A4C0002, words(START, 0, 64), b"JLOUPE\0") +
             elf.note(0x4A4C0004, b"surroundings\0survey\tprocess=7\nfiles\tnumber=1\tpath=/a\\tb\n", b"JLOUPE\0"))
    files = elf.note(elf.NT_FILE, words(1, elf.PAGE, START, START + len(library), 0) + b"/libjvm.so\0")

    def core(listed: bytes) -> bytes:
        first = elf.HEADER_SIZE + 2 * elf.SEGMENT.size
        return (elf.header(elf.ET_CORE, 2) + elf.Segment(elf.PT_NOTE, 0, first, 0, 0, len(listed), 0).pack() +
                elf.Segment(elf.PT_LOAD, 6, first + len(listed), START, 0, len(library), 2 * len(library)).pack() +
                listed + library)

    whole = core(notes + files)
    packed = [subprocess.run([tool, "-1", "-c"], input=whole, stdout=subprocess.PIPE, check=True).stdout
              for tool in ("zstd", "lz4", "xz", "gzip")]
    return [notes + files, whole, whole[:-100], core(notes), *packed]


def jdwp_packets() -> list[bytes]:
    bodies = [pack("BBiBQii", 1, 2, 2, 10, 1, 1, 1) + b"\6" + text("a.*"), text("é") + pack("ici", 1, b"I", 1)]
    return [b"".join(pack("IIBBB", 11 + len(body), 1, 0, 15, 1) + body for body in bodies)]


def class_files() -> list[bytes]:
    return [b"SMAP\nA.java\nPage\n*S Page\n*F\n1 a.page\n*L\n100#1,2:6,2\n*E\n", b"(I[La;)J",
            (compile_program(jdk("17"), "Facts") / "Facts.class").read_bytes()]


def methods() -> list[bytes]:
    descriptor = b"(LLeft;LRight;I)LBase;"
    merge, guarded = bytes.fromhex("1c 990007 2a a70004 2b b0"), bytes.fromhex("2a b0 57 2b b0")
    return [bytes([1, 0, 4, 4, 0, len(descriptor)]) + descriptor + merge,
            bytes([1, 0, 4, 4, 1, len(descriptor)]) + struct.pack("<4H", 0, 1, 2, 0) + descriptor + guarded]


def debug_data() -> list[bytes]:
    """Four pc records, an inlined scope and its caller, and a list of values with an object in it."""
    numbers = [0, 12, 24, 1, 18, 24, 2, 12, 0, 3, 0, 0, 18, 1, 5, 24, 0, 0, 0, 1, 9, 24, 0, 0]
    numbers += [2, 5, 1, 2, 3, 1, 0, 40, 9, 2, 1, 1, 1, 1, 1, 3, 1, 1]
    return [bytes([0, *numbers]), bytes([3, *numbers[:12], *(number + 1 for number in numbers[12:])])]


BUILDERS = {"core": cores, "vm_tables": lambda: [small_libjvm()], "jdwp": jdwp_packets, "classfile": class_files,
            "stack_map": methods, "debug_data": debug_data,
            "hprof": lambda: [small_dump(), small_dump("1.0.1", 4, 1), small_dump()[:-60]]}


def write_seeds(name: str, folder: Path) -> list[Path]:
    seeds = [path.read_bytes() for path in sorted(HERE.glob(f"seeds/{name}/*"))] + BUILDERS.get(name, list)()
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"seed-{number}" for number in range(len(seeds))]
    for path, seed in zip(paths, seeds):
        path.write_bytes(seed)
    return paths
