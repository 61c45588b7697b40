"""Small HPROF files, for the variants that no JVM here writes."""

import struct

OBJECT, CHAR, INT = 2, 5, 10


def record(tag: int, body: bytes) -> bytes:
    return struct.pack(">BII", tag, 0, len(body)) + body


def small_dump(version: str = "1.0.2", id_size: int = 8, step: int = 4096) -> bytes:
    """The static Shop.FIRST holds a Shop named "corner" with two ints, and a frame of the thread "main" another."""

    def ids(*numbers: int) -> bytes:
        return b"".join((number * step).to_bytes(id_size, "big") for number in numbers)

    texts: list[str] = []

    def text(value: str) -> bytes:
        texts.append(value)
        return ids(len(texts))

    def class_dump(number: int, parent: int, statics: dict[str, int], fields: dict[str, int]) -> bytes:
        return (b"\x20" + ids(number) + bytes(4) + ids(parent, 0, 0, 0, 0, 0) +
                struct.pack(">IHH", 0, 0, len(statics)) +
                b"".join(text(name) + bytes([OBJECT]) + ids(value) for name, value in statics.items()) +
                struct.pack(">H", len(fields)) + b"".join(text(name) + bytes([kind]) for name, kind in fields.items()))

    def instance(number: int, of_class: int, data: bytes) -> bytes:
        return b"\x21" + ids(number) + bytes(4) + ids(of_class) + struct.pack(">I", len(data)) + data

    def array(number: int, kind: int, length: int, data: bytes) -> bytes:
        return b"\x23" + ids(number) + struct.pack(">IIB", 0, length, kind) + data

    names = ["java/lang/Object", "java/lang/String", "java/lang/Thread", "Shop", "[LShop;"]
    head = b"".join(record(2, struct.pack(">I", number) + ids(number) + bytes(4) + text(name))
                    for number, name in enumerate(names, 1))
    head += record(4, ids(1) + text("open") + text("()V") + text("Shop.java") + struct.pack(">Ii", 4, 7))
    head += record(5, struct.pack(">III", 2, 1, 1) + ids(1))
    heap = b"".join([
        class_dump(1, 0, {}, {}),
        class_dump(2, 1, {}, {"value": OBJECT, "offset": INT, "count": INT}),
        class_dump(3, 1, {}, {"name": OBJECT, "threadStatus": INT}),
        class_dump(4, 1, {"FIRST": 10}, {"name": OBJECT, "stock": OBJECT}),
        class_dump(5, 1, {}, {}),
        instance(10, 4, ids(11, 13)),
        instance(11, 2, ids(12) + struct.pack(">II", 2, 6)),
        array(12, CHAR, 9, "a corner.".encode("utf-16-be")),
        array(13, INT, 2, struct.pack(">ii", 5, -6)),
        instance(14, 3, ids(15) + struct.pack(">I", 5)),
        array(15, CHAR, 4, "main".encode("utf-16-be")),
        instance(16, 4, ids(0, 0)),
        b"\x22" + ids(17) + struct.pack(">II", 0, 2) + ids(5, 0, 16),
        b"\x08" + ids(14) + struct.pack(">II", 1, 2),
        b"\x03" + ids(17) + struct.pack(">II", 1, 0),
    ])
    strings = b"".join(record(1, ids(number) + value.encode()) for number, value in enumerate(texts, 1))
    body = record(0x0C, heap) if version == "1.0.1" else record(0x1C, heap) + record(0x2C, b"")
    return f"JAVA PROFILE {version}\0".encode() + struct.pack(">IQ", id_size, 10**12) + strings + head + body
