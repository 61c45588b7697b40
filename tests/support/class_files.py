"""A class file as plain data, so that two can be compared whatever the order of their members and attributes."""

import struct
from typing import Any

# The JVM drops these when it loads a class.
NOT_KEPT = {"Deprecated", "RuntimeInvisibleAnnotations", "RuntimeInvisibleParameterAnnotations",
            "RuntimeInvisibleTypeAnnotations", "ModuleHashes"}
CONSTANT_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4}
STATIC = 8
CLASS_FLAGS = 0x7631


class Reader:
    def __init__(self, data: bytes, pool: list[bytes]):
        self.data, self.pool, self.position = data, pool, 0

    def take(self, size: int) -> bytes:
        self.position += size
        assert self.position <= len(self.data)
        return self.data[self.position - size:self.position]

    def number(self, size: int = 2) -> int:
        return int.from_bytes(self.take(size), "big")

    def text(self) -> str:
        return self.pool[self.number()][3:].decode("latin-1")

    def attributes(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for _ in range(self.number()):
            name, body = self.text(), Reader(self.take(self.number(4)), self.pool)
            if name == "Code":
                found[name] = {"limits": body.take(4), "bytecodes": body.take(body.number(4)),
                               "handlers": body.take(8 * body.number()), **body.attributes()}
                found[name].pop("RuntimeVisibleTypeAnnotations", None)
            elif name == "Record":
                found[name] = [(body.text(), body.text(), body.attributes()) for _ in range(body.number())]
            elif name in ("LocalVariableTable", "LocalVariableTypeTable"):
                if entries := sorted(body.take(10) for _ in range(body.number())):
                    found[name] = entries
            elif name == "LineNumberTable":
                # The JVM skips an entry that repeats the one before it.
                found[name] = sorted({body.take(4) for _ in range(body.number())})
            elif name not in NOT_KEPT:
                found[name] = body.data
        return found

    def members(self) -> dict[str, Any]:
        found = {}
        for _ in range(self.number()):
            flags, name = self.number(), f"{self.text()} {self.text()}"
            found[name] = {"flags": flags, **self.attributes()}
            if not flags & STATIC:
                found[name].pop("ConstantValue", None)
        return found


def parse(data: bytes) -> dict[str, Any]:
    pool = [b""]
    reader = Reader(data, pool)
    magic, minor, major, count = struct.unpack(">IHHH", reader.take(10))
    assert magic == 0xcafebabe
    while len(pool) < count:
        tag, first = struct.unpack_from(">BH", data, reader.position)
        pool.append(reader.take(1 + (2 + first if tag == 1 else CONSTANT_SIZES[tag])))
        if tag in (5, 6):
            pool.append(b"")
    parsed = {"version": (major, minor), "pool": pool, "flags": reader.number() & CLASS_FLAGS,
              "declaration": reader.take(4),
              "interfaces": reader.take(2 * reader.number()), "fields": list(reader.members().items()),
              "methods": reader.members(), "attributes": reader.attributes()}
    assert reader.position == len(data)
    return parsed
