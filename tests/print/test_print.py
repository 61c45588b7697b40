"""Names, frames, addresses, limits and errors of `jloupe print`."""

import re
import shutil

import pytest

from support.cli import check_schema, run, run_json
from support.jdks import BUILD, jdk, newer
from support.jvm import run_program

IN_WORKER = ("--thread", "worker", "--frame", "run")


@pytest.fixture(scope="module")
def core():
    folder = BUILD / "test-runs/print"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with run_program(jdk("21"), folder, "Scopes", ["-Xmx32m", "-Xint", "-XX:+UseSerialGC"]) as jvm:
        run("capture", jvm.pid, "-o", folder / "core")
    yield folder / "core"
    shutil.rmtree(folder)


def printed(*arguments):
    return run("print", *arguments).stdout.removesuffix("\n")


@pytest.mark.parametrize(
    "options, expression, text",
    [
        ((), 'Scopes.TABLE.get("k").get(1) * 2.5', "5.0"),
        ((), "Scopes.TABLE", 'TreeMap (size 1) {"k"=Arrays$ArrayList (size 2) [1, 2]}'),
        ((), "Scopes.TABLE instanceof SortedMap && !(Scopes.KEPT instanceof java.util.Set)", "true"),
        ((), "Scopes.Idle.MOST + Integer.MIN_VALUE", "-2147483584"),
        ((), "Thread.State.WAITING.name() + Scopes.LONG.substring(9997)", '"WAITING789"'),
        ((), "Scopes.MANY.getClass() == int[].class", "true"),
        ((), "Scopes.KEPT.get(2).copy + 10 * Scopes.Twin.copy", "32"),
        (("--characters", 3), "Scopes.LONG", '"012"... (length 10000)'),
        (("--limit", 2), "Scopes.MANY", "int[1000000] {0, 0, ...}"),
        (("--thread", "twin 2"), "argument", "2"),
        (("--thread", "work"), "argument + shadowed", "4"),
        (IN_WORKER, "shadowed * Scopes.shadowed", "-5"),
        (IN_WORKER, '"" + level + Worker.this.level + Scopes.this.level', '"321"'),
        (IN_WORKER, 'name + ", " + captured', '"outer, outer captured"'),
        (("--thread", "worker", "--frame", "Worker.run"), "this.name + level", '"worker2"'),
    ],
)
def test_evaluates(core, options, expression, text):
    assert printed(core, *options, expression) == text


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        (["Scopes.TABLE.("], 2, "  Scopes.TABLE.(\n               ^\njloupe: column 14: expected a name"),
        (["Scopes.TABEL"], 1, "column 8: Scopes has no field TABEL"),
        (["level"], 1, "outside a frame, start with the name of a loaded class"),
        (["Scopes.shadowed = 1"], 1, "nothing runs or changes here"),
        (["Scopes.TABLE.firstKey()"], 1, "cannot call firstKey()"),
        (["Scopes.Idle.counter"], 1, "Scopes$Idle is not initialized"),
        (["@0x10"], 1, "no object starts at 0x10"),
        (["--frame", "1", "1"], 2, "--frame needs --thread"),
        (["--depth", "99", "1"], 2, "--depth goes up to 20"),
        (["--thread", "nobody", "1"], 1, 'no thread matches "nobody"'),
        (["--thread", "twin", "1"], 1, "2 threads match \"twin\"; pick one by its '#ID'"),
        (["--thread", "worker", "--frame", "99", "1"], 1, "has frames 0 to "),
        (["--thread", "worker", "--frame", "orker.run", "1"], 1, "is in no method orker.run"),
        (["--thread", "twin 1", "level"], 1, "there is no `this` in a static method"),
    ],
)
def test_refuses(core, arguments, status, words):
    result = run("print", core, *arguments, status=status)
    assert words in result.stderr and not result.stdout


def test_a_class_of_several_loaders_is_picked_by_its_address(core):
    mirrors = re.findall(r"@0x\w+", run("print", core, "Twin.copy", status=1).stderr)
    assert sorted(printed(core, f"{mirror}.copy") for mirror in mirrors) == ["1", "2", "3"]


def test_addresses_lead_back_to_their_objects(core):
    shown = printed(core, *IN_WORKER, "--depth", 0, "Scopes.this")
    address = run_json("print", core, *IN_WORKER, "Scopes.this")["result"]["address"]
    assert printed(core, f"{shown}.name") == printed(core, f"{address}.name") == '"outer"'
    assert printed(core, address) == f'{shown} {{name="outer", level=1}}'


def test_output_is_bounded_and_broken_into_lines(core):
    lines = printed(core, "Scopes.class.classLoader").splitlines()
    assert len(lines) > 10 and sum(map(len, lines)) < 30_000


def test_json(core):
    document = run_json("print", core, *IN_WORKER, "TABLE")
    check_schema(document)
    frame = document["frame"]
    assert (frame["thread_name"], frame["class"], frame["method"]) == ("worker", "Scopes$Worker$1", "run")
    assert (document["result"]["type"], document["result"]["size"]) == ("java.util.TreeMap", 1)
    assert {each["name"]: each["value"] for each in document["fields"]}["size"] == "1"
    assert [(each["name"], each["size"]) for each in document["elements"]] == [('"k"', 2)]
    by_number = run_json("print", core, "--thread", f"#{frame['thread_id']}", "--frame", frame["index"], "captured")
    assert by_number["result"]["value"] == "outer captured"


@pytest.mark.parametrize("name", ["25", pytest.param("17", marks=pytest.mark.thorough)] + newer())
def test_compiled_frames_of_a_live_process(folder, name):
    flags = ["-XX:+UseSerialGC", "-XX:-TieredCompilation", "-Xbatch", "-XX:CompileCommand=quiet",
             "-XX:CompileCommand=exclude,Locals::rest", "-XX:CompileCommand=exclude,Locals::main"]
    with run_program(jdk(name), folder, "Locals", flags, ("20000",)) as jvm:
        for thread in ["replaced"] + ["unmounted replaced"] * (name == "25"):
            frame = (jvm.pid, "--thread", thread, "--frame", "replaced")
            assert printed(*frame, "point == same ? point.label + (point.y + longs[1]) : null") == '"label7"'
            assert printed(*frame, "longs") == "long[2] {7, -1}"
            assert printed(*frame, "--depth", 0, "point") == "Locals$Point (scalar-replaced)"
        frame = (jvm.pid, "--thread", "kinds", "--frame", "kinds")
        assert printed(*frame, "dead") == "<optimized out>"
        assert "dead is optimized out" in run("print", *frame, "dead + 1", status=1).stderr
