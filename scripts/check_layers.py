"""Fails if a folder under src/ includes a header of a layer that it may not use, has a circle of includes, or
reads a heap in a way that not every heap allows."""

import graphlib
import re
import sys
from pathlib import Path

MAY_USE: dict[str, set[str]] = {
    "base": set(),
    "target": set(),
    "classfile": set(),
    "jdwp": set(),
    "expr": {"classfile"},
    "model": set(),
    "hotspot": {"target", "model", "classfile"},
    "formats": {"model"},
    "evidence": {"target", "model", "hotspot", "formats"},
    "analysis": {"model"},
    "render": {"analysis", "model"},
    "postmortem": {"model", "hotspot", "evidence", "analysis", "jdwp", "expr"},
    "agent": {"jdwp", "expr", "classfile"},
    "debugger": {"jdwp", "expr", "classfile"},
    "repl": {"debugger", "expr"},
    "dap": {"debugger", "expr"},
}
MAY_USE["cli"] = set(MAY_USE) - {"agent", "target", "hotspot"}

# Folders in which no unit, a .c file with its .h, may include itself by way of others.
FREE_OF_CIRCLES: list[str] = [
    "agent",
    "classfile",
    "dap",
    "debugger",
    "jdwp",
]

# The parts of a folder from the lowest up, each a subfolder or a unit. A part may include only those before it.
PARTS_IN_ORDER: dict[str, list[str]] = {
    "agent": ["options", "log_file", "jvm", "early_classes", "transport", "gate", "tables", "wire", "state", "events",
              "conditions", "delivery", "stepping", "fast", "activation", "redefinitions", "commands", "agent_threads",
              "life_cycle", "callbacks", "main"],
    "debugger": ["debugger", "threads", "values", "sources", "link", "session", "program", "host",
                 "breakpoints", "stepping", "redefinition", "inspection", "control", "launch"],
}

# These read a heap by address, which a heap dump cannot do. Only what never gets one may call them.
RAW_HEAP_READ = re.compile(r"\bheap_(?:bytes|number|load)\(")
MAY_READ_RAW_HEAP = re.compile(r"hotspot/.*|model/heap\.h|formats/hprof/[^/]*")


def includes(path: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*["<]([^">]+)[">]', path.read_text(), re.MULTILINE)


def circles(source_root: Path, folder: str) -> list[str]:
    """One circle among the folder's units, if it has any."""
    users: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for path in sorted((source_root / folder).rglob("*.[ch]")):
        unit = str(path.relative_to(source_root).with_suffix(""))
        for used in sorted({header.removesuffix(".h") for header in includes(path)} - {unit}):
            users.add(used, unit)
    try:
        users.prepare()
    except graphlib.CycleError as error:
        return [f"a circle of includes: {' -> '.join(error.args[1])}"]
    return []


def upward_includes(source_root: Path, folder: str, order: list[str]) -> list[str]:
    found = []
    for path in sorted((source_root / folder).rglob("*.[ch]")):
        part = Path(path.relative_to(source_root).parts[1]).stem
        if part not in order:
            found.append(f"{path}: {part} has no place in PARTS_IN_ORDER")
            continue
        higher = order[order.index(part) + 1:]
        found += [f"{path}: {part} lies below {header}" for header in includes(path)
                  if header.startswith(f"{folder}/") and Path(header.split("/")[1]).stem in higher]
    return found


def violations(source_root: Path) -> list[str]:
    found = []
    for path in sorted(source_root.rglob("*.[ch]")):
        layer = path.relative_to(source_root).parts[0]
        if layer not in MAY_USE:
            found.append(f"{path}: {layer} is not a known layer")
            continue
        if RAW_HEAP_READ.search(path.read_text()) and not MAY_READ_RAW_HEAP.fullmatch(
                str(path.relative_to(source_root))):
            found.append(f"{path}: reads a heap by address, which fails on a heap dump; use heap_part() and its kin")
        for header in includes(path):
            used = header.split("/")[0]
            if ".." in header or (used in MAY_USE and used not in MAY_USE[layer] | {layer, "base"}):
                found.append(f"{path}: {layer} may not include {header}")
    for folder, order in PARTS_IN_ORDER.items():
        found += upward_includes(source_root, folder, order)
    return found + [circle for folder in FREE_OF_CIRCLES for circle in circles(source_root, folder)]


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
