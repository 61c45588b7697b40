"""Usage: publish.py RESULTS PAGE. Replaces each table of PAGE by the one of the same name in RESULTS."""

import re
import sys
from pathlib import Path

TABLE = re.compile(r"^<!-- ([a-z-]+) -->\n(?:\|.*\n)+", re.MULTILINE)


def tables(text: str) -> dict[str, str]:
    return {match[1]: match[0] for match in TABLE.finditer(text)}


def main(results: Path, page: Path) -> None:
    if not results.exists():
        sys.exit(f"{results} does not exist. Run `make bench` first.")
    text = page.read_text()
    measured, shown = tables(results.read_text()), tables(text)
    if homeless := measured.keys() - shown.keys():
        sys.exit(f"{page} has no place for: {', '.join(sorted(homeless))}. Copy those tables there from {results}.")
    page.write_text(TABLE.sub(lambda match: measured.get(match[1], match[0]), text))
    print(f"Renewed {len(measured)} of the {len(shown)} tables of {page}.")
    if old := shown.keys() - measured.keys():
        print(f"These were not measured, and keep their old figures: {', '.join(sorted(old))}.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
