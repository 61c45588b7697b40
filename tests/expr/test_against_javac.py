"""The same expressions are compiled by javac and evaluated by jloupe. Values, types and side effects must agree."""

import json
import subprocess
from pathlib import Path

import pytest

from support.agent import launcher
from support.cli import run
from support.expression_maker import CAPTURED, LOCALS, ExpressionMaker, PipelineMaker
from support.jdks import BUILD, jdk

HERE = Path(__file__).parent
BATCH = 100
STATE = '"" + ' + " + ' ' + ".join(name for signature, _, name, _ in LOCALS if signature[0] != "[")
PARAMETERS = ", ".join(f"{kind} {name}" for _, kind, name, _ in LOCALS)
ARGUMENTS = ", ".join(f"({kind}) ({value})" for _, kind, _, value in LOCALS)
WITH_LOCALS = f"interface Body {{ String run({PARAMETERS}); }} String with(Body b) {{ return b.run({ARGUMENTS}); }}"
THOROUGH_SEEDS = [pytest.param(seed, marks=pytest.mark.thorough) for seed in range(2, 6)]
PRIMITIVES = {"Boolean": "boolean", "Integer": "int", "Character": "char", "Long": "long", "Double": "double"}


class Subject:
    """A program with a method for each batch of expressions. Given an argument, it passes over them."""

    def __init__(self, folder, expressions, variables=LOCALS, state=STATE):
        self.batches = [expressions[start:start + BATCH] + [state] for start in range(0, len(expressions), BATCH)]
        self.stops = []
        lines = ["import java.util.*; import java.util.function.*; import java.util.stream.*;",
                 "class Subject extends Scenery {", 'String who() { return "subject"; }', WITH_LOCALS]
        for number, batch in enumerate(self.batches):
            lines.append(f"void batch{number}(boolean skips) {{")
            lines += [f"{type_name} {name} = {value};" for _, type_name, name, value in variables]
            lines.append("if (skips) return;")
            self.stops.append(len(lines))
            for each in batch:
                lines.append(f'try {{ report(kind({each})); }} catch (RuntimeException e) {{ report("error"); }}')
            lines.append("}")
        calls = "".join(f"subject.batch{number}(arguments.length > 0);" for number in range(len(self.batches)))
        lines.append(f"public static void main(String[] arguments) {{ Subject subject = new Subject(); {calls} }} }}")
        (folder / "Subject.java").write_text("\n".join(lines), "utf-8")
        # Before 19, Double.toString() gives more digits than it should for a few values.
        java = jdk("21")
        options = ("-Xlint:-cast,-divzero,-lossy-conversions,-static,-auxiliaryclass", "-XDstringConcat=inline")
        classes = java.compile(folder / "Subject.java", HERE / "Scenery.java", options=options)
        self.command = [*launcher(java), "-Xint", "-cp", classes, "Subject"]
        self.expected = subprocess.check_output(self.command, text=True, timeout=100).splitlines()

    def check(self, answers, normalize=lambda text: text):
        expressions = [each for batch in self.batches for each in batch]
        assert len(answers) == len(self.expected) == len(expressions)
        differences = [
            f"{expression}\n  javac: {expected}\n  jloupe: {answer}"
            for expression, expected, answer in zip(expressions, self.expected, answers)
            if not (answer.startswith("error:") if expected == "error" else answer == normalize(expected))
        ]
        assert not differences, "\n".join(differences[:10])
        assert self.expected.count("error") < len(expressions) / 5


def random_expressions(seed, count, makes_calls):
    maker = ExpressionMaker(seed, makes_calls)
    return [maker.make()[0] for _ in range(count)]


def as_primitive(text):
    kind, _, value = text.partition(":")
    return f"{PRIMITIVES.get(kind, kind)}:{value}"


@pytest.mark.parametrize("seed", [1, *THOROUGH_SEEDS])
def test_operators_in_the_mock_host(folder, seed):
    subject = Subject(folder, random_expressions(seed, 2000, makes_calls=False))
    declarations = ["#"] + [f"#{signature} {name} {value}" for signature, _, name, value in LOCALS]
    script = "".join(f"{line}\n" for batch in subject.batches for line in declarations + batch)
    output = subprocess.check_output([BUILD / "mock_evaluator"], input=script, encoding="utf-8", timeout=100)
    subject.check(output.splitlines(), as_primitive)


@pytest.fixture(params=[1, *THOROUGH_SEEDS])
def subject(request, folder):
    chosen = (HERE / "chosen_expressions.txt").read_text("utf-8").splitlines()
    return Subject(folder, chosen + random_expressions(request.param, 400, makes_calls=True))


def debug(subject, script):
    result = run("debug", "--json", "--", *subject.command, "skip", input="\n".join(script), status=(0, 1))
    return [json.loads(line) for line in result.stdout.splitlines()]


def check_in_the_debugger(subject):
    script = []
    for line, batch in zip(subject.stops, subject.batches):
        script += [f"break Subject.java:{line}", "continue", *(f"print plain(kind({each}))" for each in batch)]
    results = [each for each in debug(subject, script) if each["kind"] in ("value", "error")]
    subject.check([each["value"].strip('"') if "value" in each else "error:" + each["text"] for each in results])


def test_objects_and_calls_in_the_debugger(subject):
    check_in_the_debugger(subject)


@pytest.mark.parametrize("seed", [1, *THOROUGH_SEEDS])
def test_lambdas_in_the_debugger(folder, seed):
    chosen = (HERE / "chosen_lambdas.txt").read_text("utf-8").splitlines()
    pipelines = [PipelineMaker(seed * 1000 + number).make() for number in range(25)]
    names = ", ".join(name for _, _, name, _ in LOCALS)
    bodies = [f"with(({names}) -> kind({each}) + ({STATE}))" for each in random_expressions(seed, 60, makes_calls=True)]
    check_in_the_debugger(Subject(folder, chosen + pipelines + bodies, CAPTURED, '"" + field + shared + ages'))


def test_objects_and_calls_in_the_agent(subject):
    script = []
    for line, batch in zip(subject.stops, subject.batches):
        message = "".join(f"{{'=' + plain(kind({each}))}};;" for each in batch)
        script.append(f'log Subject.java:{line} "{message}"')
    messages = [each["text"] for each in debug(subject, [*script, "continue"]) if each["kind"] == "log"]
    parts = [part for message in messages for part in message.split(";;")[:-1]]
    subject.check([part[1:] if part[0] == "=" else f"error:{part}" for part in parts])
