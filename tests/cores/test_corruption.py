"""No damage to a real core makes a command crash, hang or take memory out of proportion."""

import collections
import json
import os
import shutil

import pytest

from cores import damage
from cores.browse import serve_and_browse
from cores.subjects import mapped, take_core
from support import cli

THOROUGH_ROUNDS = int(os.environ.get("JLOUPE_ROUNDS", 40))
FIRST_SEED = int(os.environ.get("JLOUPE_SEED", 0))


def invocations(core, out):
    return [
        ["stack", core, "--json", "--mixed"],
        ["stack", core, "--locals"],
        ["why", core, "--json"],
        ["print", core, "java.lang.System.props", "--json"],
        ["print", core, "Stage.class.classLoader", "--depth", "4"],
        ["report", core, "--values", "--properties", "-o", out / "page.html"],
        ["serve", core, "--address", "127.0.0.1:0"],
        ["info", core, "--json"],
        ["histo", core, "--json"],
        ["retained", core],
        ["objects", core, "Object", "--group-by", "getClass()", "--print", "this"],
        ["memory", core],
        ["path", core, "java.lang.Thread", "--json"],
        ["dump", core, "-o", out / "heap.hprof"],
        ["classes", core, "--json"],
        ["classes", core, "--extract", "*Zoo*", "-o", out / "classes"],
    ]


@pytest.mark.thorough
def test_no_command_is_left_out(folder):
    with_target = {name for name in cli.commands() if "TARGET" in cli.run(name, "--help").stdout.splitlines()[0]}
    assert with_target <= {arguments[0] for arguments in invocations("core", folder)}


def fault_in(result, arguments):
    said = result.stderr.decode(errors="replace")
    if result.returncode not in (0, 1, 3) or any(
            word in said for word in ("Sanitizer", "runtime error", "out of memory", "File too large")):
        return f"status {result.returncode}: {said[:1500]}"
    if result.returncode and "jloupe: " not in said:
        return f"status {result.returncode} without a word"
    if b"\033" in result.stdout + result.stderr:
        return "an escape character got through"
    if "--json" in arguments and result.returncode != 1:
        if json.loads(result.stdout)["complete"] != (result.returncode == 0):
            return "the JSON disagrees with the exit status"
    return None


def long(name, flags, how="core"):
    return pytest.param(name, flags, how, THOROUGH_ROUNDS, marks=pytest.mark.thorough)


@pytest.mark.both_builds
@pytest.mark.timeout(THOROUGH_ROUNDS * 45)
@pytest.mark.parametrize("name, flags, how, rounds", [
    ("25", "-XX:+UseG1GC", "core", 5),
    ("8", "-XX:+UseParallelGC", "core", 3),
    long("8", "-XX:+UseConcMarkSweepGC -Xverify:none"),
    long("11", "-XX:+UseG1GC"),
    long("17", "-XX:+UseZGC", "capture"),
    long("21", "-XX:+UseSerialGC -XX:-UseCompressedOops"),
    long("25", "-XX:+UseG1GC -XX:+UseCompactObjectHeaders"),
    long("25", "-XX:+UseZGC", "capture"),
    long("25", "-XX:+UseShenandoahGC"),
    long("21", "-XX:+UseG1GC", "cut"),
])
def test_seeded_damage(folder, name, flags, how, rounds):
    core = take_core(name, folder, flags, how)
    out = folder / "out"
    faults, statuses = [], collections.Counter()

    def drive(command, **options):
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        return (serve_and_browse if command[1] == "serve" else damage.run_to_end)(command, **options)

    with mapped(core) as data:
        for number, arguments in enumerate(invocations(core, out)):
            places = list(damage.trace(arguments, folder, drive).values())
            assert len(places) > 50, arguments
            for seed in range(FIRST_SEED, FIRST_SEED + rounds):
                with damage.damaged(data, places, f"{number} {seed}") as changes:
                    result = drive([cli.JLOUPE, *arguments], **damage.CAPPED)
                statuses[result.returncode] += 1
                if fault := fault_in(result, arguments):
                    faults.append(f"{' '.join(map(str, arguments))}\nwith the bytes {changes}\n{fault}")
    print(f"exit statuses: {dict(statuses)}")
    (folder / "faults.txt").write_text("\n\n".join(faults))
    assert not faults, f"{len(faults)} faults, listed in {folder}/faults.txt; the first is {faults[0]}"
    assert statuses[3] >= rounds, "the damage misses"
