"""What became of each case of a run, and what it cost. Usage: python3 -m support.results summary|durations BUILD..."""

import json
import sys
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from xml.etree import ElementTree

FOLDER = "test-results"
LISTED = 25


@dataclass
class Case:
    name: str
    outcome: str = "passed"
    reason: str = ""  # Of a skip.
    wall: float = 0
    cpu: float = 0  # With that of the children that ended in it: a shared JVM counts for its last case.

    @property
    def file(self) -> str:
        """As CTest names it."""
        return self.name.partition("::")[0].removeprefix("tests/").removesuffix(".py")


def record(build: Path, case: Case) -> None:
    (build / FOLDER).mkdir(parents=True, exist_ok=True)
    with open(build / FOLDER / "cases.jsonl", "a") as lines:
        lines.write(json.dumps(asdict(case)) + "\n")


def pytest_cases(build: Path) -> list[Case]:
    path = build / FOLDER / "cases.jsonl"
    return [Case(**json.loads(line)) for line in path.read_text().splitlines()] if path.exists() else []


def all_cases(build: Path) -> list[Case]:
    """A Check program counts as one case. So does a pytest file that failed outside its cases."""
    cases = pytest_cases(build)
    blamed = {case.file for case in cases if case.outcome == "failed"}
    report = build / FOLDER / "ctest.xml"
    if not report.exists():
        return [*cases, Case("the run ended early", "failed")]
    for entry in ElementTree.parse(report).iter("testcase"):
        name, has_passed = entry.attrib["name"], entry.get("status") == "run"
        if "/test_" not in name or not (has_passed or name in blamed):
            cases.append(Case(name, "passed" if has_passed else "failed", wall=float(entry.get("time", 0))))
    return cases


def print_summary(builds: list[Path]) -> bool:
    counts: Counter[str] = Counter()
    for build in builds:
        for case in all_cases(build):
            counts[case.outcome] += 1
            if case.outcome != "passed":
                print(f"{case.outcome.upper()} in {build}: {case.name}", case.reason and f"({case.reason})")
    print(f"{counts['passed']} passed, {counts['failed']} failed" +
          (f", {counts['skipped']} skipped" if counts["skipped"] else ""))
    return not counts["failed"]


def print_durations(builds: list[Path]) -> bool:
    cases = [case for build in builds for case in pytest_cases(build)]
    files, tests = defaultdict(list), defaultdict(list)
    for case in cases:
        files[case.file].append(case)
        tests[case.name.partition("[")[0]].append(case)
    for groups in (files, tests, {"all": cases}):
        print(f"\n{'CPU s':>7} {'wall s':>7} {'cases':>6}")
        rows = [(sum(case.cpu for case in group), sum(case.wall for case in group), len(group), name)
                for name, group in groups.items()]
        for cpu, wall, count, name in sorted(rows, reverse=True)[:LISTED]:
            print(f"{cpu:7.1f} {wall:7.1f} {count:6}  {name}")
    return bool(cases)


if __name__ == "__main__":
    command = {"summary": print_summary, "durations": print_durations}[sys.argv[1]]
    sys.exit(not command([Path(build) for build in sys.argv[2:]]))
