"""`stack --locals` on frames whose values are known, in each way that the JVM can run them."""

import os
import re
import subprocess

import pytest

from support import cli
from support.jdks import ROOT, jdk, newer
from support.jvm import PROGRAMS, SMALL, Jvm, run_program
from support.serve import C2, RESTING, ROUNDS
from support.wire import eventually

MODES = {"interpreter": ["-Xint"], "c1": [*RESTING, "-XX:TieredStopAtLevel=1"], "c2": C2}
ARGUMENTS = {"i": "7", "j": "70000000000", "f": "1.75", "d": "0.875", "text": '"text7"'}
POINT = "Locals$Point {small=-7, wide=70000000000, link=null, letter='p', real=3.5, x=7, y=8, label=\"label\"}"
# By thread and method. Compiled code may drop those in DEAD.
EXPECTED = {
    ("kinds", "kinds"): {
        "this": "Locals {serial=42}", "z": "true", "b": "-7", "c": "'h'", "s": "-7000", **ARGUMENTS, "i": "700000",
        "numbers": "int[3] {7, 8, 9}", "dead": "700001", "product": "49000000000000000", "half": "0.4375",
        "nothing": "null", "list": 'ArrayList (size 2) ["text7", "two"]'},
    ("kinds", "inlined"): {"twice": "1400000", "more": "2.75"},
    ("constants", "constants"): {"small": "-5", "big": "81985529216486895", "negative": "-2", "third": "0.33",
                                 "pi": "3.141592653589793", "literal": '"constant"'},
    ("replaced", "replaced"): {"seed": "7", "point": POINT, "same": POINT, "longs": "long[2] {7, -1}"},
    ("merged odd", "merged"): {"seed": "7", "pair": "Locals$Pair {left=200, right=7}", "sum": "207"},
    ("merged even", "merged"): {"seed": "8", "pair": "Locals$Pair {left=8, right=100}", "sum": "108"},
    ("deoptimized", "deoptimized"): {"seed": "7", "dropped": "77", "kept": "0"},
    ("cold", "cold"): {"zero": "0", "none": "null"},
    ("blocked", "blocked"): {**ARGUMENTS, "sum": "8", "scaled": "3.5", "shifted": "3.75"},
}
DEAD = {"kinds": {"dead"}, "replaced": {"seed"}, "merged": {"seed"}, "deoptimized": {"seed", "dropped"},
        "blocked": {"i", "f", "d"}}


def thorough(*rows):
    return [pytest.param(*row, marks=pytest.mark.thorough) for row in rows]


def frames_of(document):
    return {(thread["name"], frame["method"]): frame
            for thread in document["threads"] for frame in thread["frames"] if frame.get("class") == "Locals"}


def values_of(frame):
    return {local["name"] or local["slot"]: re.sub(r"@\w+| \(scalar-replaced\)", "", local["value"] or local["state"])
            for local in frame["locals"]}


def check_values(frames, mode, release, flags, has_churned=False):
    for (thread, method), expected in EXPECTED.items():
        kinds = ["", "unmounted ", "mounted "] if release >= 21 and thread != "blocked" else [""]
        for kind in kinds[:3 if thread == "kinds" else 2]:
            frame = frames[kind + thread, method]
            # C1 has no cause to deoptimize.
            is_interpreted = mode == "interpreter" or method == "cold" or (method, mode) == ("deoptimized", "c2")
            assert (frame["mode"] == "interpreted") == is_interpreted, (kind, thread, method)
            shown = values_of(frame)
            # Compiled code keeps the old address of a constant, which may have been used again since.
            if "ZGC" in flags and (kind or has_churned and not is_interpreted):
                shown = {name: expected[name] if "unreadable" in value else value for name, value in shown.items()}
            lost = "zero_or_optimized_out" if is_interpreted else "optimized_out"
            dropped = {name for name, value in shown.items() if value == lost}
            assert shown == expected | dict.fromkeys(dropped, lost), (kind, thread, method)
            assert dropped <= (set() if mode == "interpreter" else DEAD.get(method, set())), (kind, thread, method)
    if mode == "c2":
        assert frames["kinds", "inlined"]["mode"] == "inlined"
        assert values_of(frames["deoptimized", "deoptimized"])["dropped"] == "zero_or_optimized_out"
    # The class of an object that was never allocated is such a constant too.
    if mode == "c2" and not (has_churned and "ZGC" in flags):
        assert {local["state"] for local in frames["replaced", "replaced"]["locals"][1:]} == {"scalar_replaced"}
        assert (frames["merged odd", "merged"]["locals"][1]["state"] == "scalar_replaced") == (release >= 23)


@pytest.mark.parametrize("name, mode, flags", [
    ("8", "c2", "-XX:+UseParallelGC"),
    ("11", "c1", "-XX:+UseG1GC"),
    ("17", "c2", "-XX:+UseSerialGC -XX:-UseCompressedOops"),
    ("21", "interpreter", "-XX:+UseSerialGC"),
    ("21", "c2", "-XX:+UseG1GC"),
    ("25", "c1", "-XX:+UseSerialGC -XX:+UseCompactObjectHeaders"),
    ("25", "c2", "-XX:+UseZGC"),
    *thorough(*((name, mode, "-XX:+UseG1GC") for name in ("8", "11", "17", "25") for mode in MODES)),
    *thorough(*((name, "c2", "-XX:+UseSerialGC") for name in ("8.0.112", "21.0.0", "22", "23", "24"))),
    *thorough(*((name, mode, "-XX:+UseShenandoahGC") for name in ("17", "25") for mode in ("interpreter", "c2"))),
    *thorough(("11", "c2", "-XX:+UseZGC"), ("21", "c1", "-XX:+UseZGC"), ("25", "interpreter", "-XX:+UseZGC"),
              ("21", "c2", "-XX:+UseZGC -XX:+ZGenerational")),
] + newer("c2", "-XX:+UseG1GC") + newer("c1", "-XX:+UseZGC") + newer("interpreter", "-XX:+UseSerialGC"))
def test_values_before_and_after_objects_move(name, mode, flags, folder):
    rounds = "0" if mode == "interpreter" else ROUNDS
    with run_program(jdk(name), folder, "Locals", [*MODES[mode], *flags.split()], (rounds,)) as jvm:
        for order in ("churn", "gc", "end"):
            frames = frames_of(cli.run_json("stack", "--locals", jvm.pid))
            check_values(frames, mode, jdk(name).release, flags, has_churned=order != "churn")
            assert jvm.ask(order) == "DONE"


@pytest.mark.parametrize("name, flags", [
    ("25", "-XX:+UseZGC"),
    *thorough(("17", "-XX:+UseZGC"), ("21", "-XX:+UseZGC -XX:+ZGenerational"), ("25", "-XX:+UseShenandoahGC"),
              ("25", "-XX:+UseG1GC")),
])
def test_no_wrong_value_while_a_collector_runs(name, flags, folder):
    with run_program(jdk(name), folder, "Locals", [*C2, *flags.split(), "-Xmx48m"], (ROUNDS,)) as jvm:
        jvm.ask("churn forever")
        known = 0
        for _ in range(30):
            document = cli.run_json("stack", "--locals", "--thread", "kinds", jvm.pid, status=(0, 3))
            for frame in (frame for (_, method), frame in frames_of(document).items() if method == "kinds"):
                for local, value in values_of(frame).items():
                    expected = EXPECTED["kinds", "kinds"][local]
                    shown = ".*".join(map(re.escape, re.split("<[^<>]*unreadable>", value)))
                    assert value in ("optimized_out", "unreadable") or re.fullmatch(shown, expected), (local, value)
                    known += local == "text" and value != "unreadable"
        assert known >= 10


@pytest.mark.parametrize("name", ["8", "25", *thorough(("11",), ("17",), ("21",))] + newer())
def test_registers_at_a_safepoint_and_none_off_one(name, folder):
    with run_program(jdk(name), folder, "Locals", [*C2, "-XX:+UseSerialGC"], (ROUNDS, "spin")) as jvm:
        def stopped(thread):
            frame = frames_of(cli.run_json("stack", "--locals", jvm.pid, status=(0, 3))).get((thread, thread))
            return frame if frame and frame["approximate"] == (thread == "hog") else None

        eventually(lambda: stopped("hog"))
        jvm.process.stdin.write("\n")
        jvm.process.stdin.flush()
        hog, spin = eventually(lambda: stopped("hog")), eventually(lambda: stopped("spin"))
        assert "(no locals: stopped between safepoints)" in cli.run("stack", "--locals", jvm.pid).stdout
    assert (hog["mode"], hog["locals"], hog["locals_missing"]) == ("compiled", None, "stopped between safepoints")
    values = values_of(spin)
    assert int(values.pop("rounds")) > 0
    assert (spin["mode"], values) == ("compiled", {**ARGUMENTS, "sameFloat": "1.75", "sameDouble": "0.875"})


def test_without_names_and_as_text_from_a_core(folder):
    runtime = jdk("17")
    subprocess.run([runtime.tool("javac"), "-J-XX:TieredStopAtLevel=1", "-g:source,lines", "-d", folder,
                    PROGRAMS / "Locals.java", PROGRAMS / "Stage.java"], check=True, timeout=170)
    with Jvm(runtime, folder, [*SMALL, *C2, "-XX:+UseSerialGC", "-cp", str(folder), "Locals", ROUNDS]) as jvm:
        core = jvm.core()
    document = cli.run_json("stack", "--locals", "--mixed", core)
    cli.check_schema(document)
    frames = frames_of(document)
    slots = ["this", 1, 2, 3, 4, 5, 6, 8, 9, 11, 12, 13, 14, 16, 18, 19]
    expected = dict(zip(slots, EXPECTED["kinds", "kinds"].values(), strict=True))
    assert values_of(frames["kinds", "kinds"]) == expected | {13: "optimized_out"}
    assert values_of(frames["cold", "cold"]) == {0: "0", 1: "null", 2: '"out of scope"'}
    text = cli.run("stack", "--locals", core).stdout
    assert re.search(r"\tat Locals.inlined\(Locals.java:\d+\)\n\t\tslot 0 = 1400000\n\t\tslot 1 = 2.75\n\tat ", text)
    assert "\t\tslot 13 = <optimized out>\n" in text
    assert re.sub(r"(?m)^\t\t.*\n", "", text) == cli.run("stack", core).stdout


def test_very_many_frames_are_read_from_a_copy(folder):
    classes = jdk("25").compile(ROOT / "bench/workloads/Service.java")
    arguments = [*SMALL, "-Xint", "-XX:+UseSerialGC", "-cp", str(classes), "Service", "0", "11000", "0"]
    with Jvm(jdk("25"), folder, arguments) as jvm:
        assert cli.run("stack", "--locals", jvm.pid).stdout.count("\t\tdepth = 10\n") == 11000
        nowhere = {"env": {**os.environ, "TMPDIR": str(folder / "missing")}}
        assert "TMPDIR" in cli.run("stack", "--locals", jvm.pid, status=1, **nowhere).stderr
        cli.run("stack", "--locals", "--thread", "main", jvm.pid, **nowhere)


@pytest.mark.parametrize("option", ["--group", "--collapsed"])
def test_refuses_to_fold_threads(option):
    assert "--thread" in cli.run("stack", "--locals", option, "core", status=2).stderr
