"""What javac cannot be asked: class loaders, and how records print."""

import json

from support.agent import launcher
from support.cli import run
from support.jdks import jdk
from support.jvm import compile_program


def evaluate(classes, main, place, expressions):
    command = [*launcher(jdk("21")), "-Xint", "-cp", classes, main]
    script = "\n".join([f"break {place}", "continue", *(f"print {each}" for each in expressions)])
    output = run("debug", "--json", "--", *command, input=script, status=(0, 1)).stdout
    lines = [line for line in map(json.loads, output.splitlines()) if line["kind"] in ("value", "error")]
    return [line.get("value") or line["text"] for line in lines]


def test_a_class_of_another_loader_is_another_type():
    expressions = ["twins = new Twin[1]", "twins = ARRAYS.get(0)", "twins[0] = KEPT.get(1).newInstance()",
                   "ARRAYS.get(0) instanceof Twin[] || !(ARRAYS.get(0) instanceof Object[])"]
    assert evaluate(compile_program(jdk("21"), "Scopes"), "Scopes", "Scopes.rest", expressions) == [
        "Scopes$Twin[1] {null}",
        "cannot convert Scopes$Twin[] to Scopes$Twin[], which is of another class loader",
        "cannot convert Scopes$Twin to Scopes$Twin, which is of another class loader",
        "false",
    ]


def test_a_record_prints_its_components_and_not_its_own_text(folder):
    source = folder / "Pair.java"
    source.write_text("""record Pair(int left, Object right) {
        public String toString() { throw new Error(); }
        public static void main(String[] arguments) {}
    }""")
    assert evaluate(jdk("21").compile(source), "Pair", "Pair.main", ['new Pair(1, new Pair(2, "x"))']) == [
        'Pair[left=1, right=Pair[left=2, right="x"]]'
    ]
