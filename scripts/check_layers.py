"""Fails if a folder under src/ includes a header of a layer that it may not use."""

import re
import sys
from pathlib import Path

MAY_USE: dict[str, set[str]] = {
    "base": set(),
    "target": set(),
    "classfile": set(),
    "jdwp": set(),
    "expr": set(),
    "hotspot": {"target", "classfile"},
    "analysis": {"hotspot"},
    "postmortem": {"analysis", "hotspot", "jdwp", "expr"},
    "agent": {"jdwp", "expr", "classfile"},
    "debugger": {"jdwp", "expr", "classfile"},
    "repl": {"debugger", "expr"},
    "dap": {"debugger", "expr"},
    "report": {"analysis", "hotspot"},
}
MAY_USE["cli"] = set(MAY_USE) - {"agent"}


def violations(source_root: Path) -> list[str]:
    found = []
    for path in sorted(source_root.rglob("*.[ch]")):
        layer = path.relative_to(source_root).parts[0]
        if layer not in MAY_USE:
            found.append(f"{path}: {layer} is not a known layer")
            continue
        for header in re.findall(r'^\s*#\s*include\s*["<]([^">]+)[">]', path.read_text(), re.MULTILINE):
            used = header.split("/")[0]
            if ".." in header or (used in MAY_USE and used not in MAY_USE[layer] | {layer, "base"}):
                found.append(f"{path}: {layer} may not include {header}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
