"""Kotlin, Scala, Groovy, JSP pages, JNA and JaCoCo, all as Debian has them."""

import zipfile

import pytest

from support import ledger
from support.agent import FOR_EVERY_JDK, launcher
from support.dap import Adapter
from support.debugging import SOURCES, Setup, debugging_program, thorough
from support.jdks import ROOT, compile_once, jdk

FOLDER = ROOT / "tests/debug/languages"
KOTLIN, HELPERS, SCALA, GROOVY = (FOLDER / name for name in ("Inlines.kt", "Helpers.kt", "Ages.scala", "Tally.groovy"))
RESUMED = FOLDER / "Resumed.kt"
CHAINS = {language: FOLDER / f"Chains.{language}" for language in ("kt", "scala", "groovy")}
# Debian's versions of them are older than the later JDKs.
on_both_agents = pytest.mark.parametrize("setup", [Setup("ours", "17"), Setup("stock", "17")], ids=str)


def jars(*names):
    return ":".join(f"/usr/share/java/{name}.jar" for name in names)


def compiled(compiler, *sources):
    settings = [f"JAVA_HOME={jdk('17').home}", "JAVA_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx512m"]
    return compile_once(compiler, ["env", *settings, compiler], sources)


def at(source, marker):
    return f"{source.name}:{ledger.line_of(marker, source)}"


def place_of(record):
    return f"{record['place']['source'].split('/')[-1]}:{record['place']['line']}"


def walk(debugger, *commands):
    return [place_of(debugger.do(command)) for command in commands]


def program_in(language, main):
    compiler, library, *sources = {"kt": ("kotlinc", "kotlin-stdlib", KOTLIN, HELPERS, RESUMED),
                                   "scala": ("scalac", "scala-library", SCALA),
                                   "groovy": ("groovyc", "groovy-all", GROOVY)}[language]
    return ["-cp", f"{compiled(compiler, *sources, CHAINS[language])}:{jars(library)}", main]


def chains(language):
    return program_in(language, {"kt": "demo.ChainsKt", "scala": "demo.Chains", "groovy": "Chains"}[language])


@on_both_agents
def test_kotlin(setup):
    program = program_in("kt", "demo.InlinesKt")
    with debugging_program(setup, *program) as debugger:
        debugger.do(f"tbreak {at(KOTLIN, 'people')}", "continue")
        assert walk(debugger, *["next"] * 8) == [at(KOTLIN, marker) for marker in (
            "filter", "twice", "twice-body", "twice-body", "twice", "call", "halved", "print")]
    with debugging_program(setup, *program) as debugger:
        debugger.do(f"break {at(KOTLIN, 'twice-first')}", f"break {at(KOTLIN, 'call-body')}",
                    f"break {at(HELPERS, 'half')}", "break InlinesKt.twice")
        assert walk(debugger, "continue", "next") == [at(KOTLIN, "twice-first"), at(KOTLIN, "twice-second")]
        assert any("twice is inline" in text for text in debugger.texts("message"))
        assert debugger.value("a") == "10" and not any("$" in name for name in debugger.variables())
        assert walk(debugger, "finish", "continue", "finish", "continue") == [
            at(KOTLIN, "twice"), at(KOTLIN, "call-body"), "Inlines.kt:11", at(HELPERS, "half")]
        debugger.do("delete all", f"tbreak {at(KOTLIN, 'ages')} if it.age == 1",
                    f"tbreak {at(KOTLIN, 'captured')} if it > least")
        assert not debugger.do("continue")["condition_error"] and debugger.value("it.name") == '"a"'
        assert not debugger.do("continue")["condition_error"] and debugger.value("it + least") == "38"
        debugger.run_to_end()


@on_both_agents
def test_a_step_follows_a_coroutine(setup):
    with debugging_program(setup, *program_in("kt", "demo.resumed.ResumedKt")) as debugger:
        debugger.do("break Resumed.fetch", "break Resumed.shout")
        assert walk(debugger, "continue", "next") == [at(RESUMED, "park"), at(RESUMED, "sum")]
        stop = debugger.do("finish")
        assert (place_of(stop), stop["detail"]) == (at(RESUMED, "fetch"), "11")
        assert walk(debugger, "continue") == [at(RESUMED, "shout")]
        assert (debugger.value("this"), debugger.value("length()")) == ('StringBuilder "n11"', "3")


@on_both_agents
def test_scala(setup):
    with debugging_program(setup, *program_in("scala", "demo.Ages")) as debugger:
        debugger.do("break Ages.sum", "break demo.Ages.main", f"tbreak {at(SCALA, 'add')}")
        assert walk(debugger, "continue", "continue", "continue") == [
            at(SCALA, marker) for marker in ("print", "total", "add")]
        assert debugger.value("age") == "1"
        debugger.do(f"tbreak {at(SCALA, 'add')} if total == 1")
        assert not debugger.do("continue")["condition_error"] and debugger.value("age") == "2"
        debugger.run_to_end()


@on_both_agents
def test_groovy(setup):
    with debugging_program(setup, *program_in("groovy", "Tally")) as debugger:
        debugger.do(f"tbreak {at(GROOVY, 'add')}", f"tbreak {at(GROOVY, 'print')}")
        assert walk(debugger, "continue", "step") == [at(GROOVY, "add"), at(GROOVY, "twice")]
        stop = debugger.do("finish")
        assert (place_of(stop), stop["detail"]) == (at(GROOVY, "add"), "2")
        assert debugger.value("total + 1") == "1" and "metaClass" not in debugger.value("this")
        debugger.do(f"break {at(GROOVY, 'twice')}")
        assert walk(debugger, "continue", "continue") == [at(GROOVY, "twice"), at(GROOVY, "print")]
        assert debugger.variables()["total"] == "6"
        debugger.do("set total = 7")
        assert debugger.value("Optional.of(1).map(n -> n + total).get()") == "8"
        debugger.do("delete all", f"tbreak {at(GROOVY, 'dynamic')}", "continue")
        assert debugger.do("step into")["text"].endswith("call 1 second, 2 first")
        assert walk(debugger, "step into first", "finish", "next") == [
            at(GROOVY, "first"), at(GROOVY, "dynamic"), at(GROOVY, "copied")]
        # The compiler has made two copies of this line.
        assert debugger.do("step into")["text"].endswith("call 1 doubled, 2 plus, 3 second, 4 first")
        assert walk(debugger, "step into second", "finish", "step into first") == [
            at(GROOVY, "second"), at(GROOVY, "copied"), at(GROOVY, "first")]


# The lambdas that run, in that order. The parameter of a line's first is named a, that of its second b, and so on.
RUNS = {
    "kt": {"classes": "abcd", "inlined": "abcd", "mixed": "abccdd", "branches": "c", "open": "ab", "templates": "ac"},
    "scala": {"classes": "abcd", "forms": "c", "open": "ab"},
    "groovy": {"classes": "abcd", "first": "a", "open": "ab", "templates": "ab"},
}


@pytest.mark.parametrize("setup", [Setup("ours", "17"), *thorough([Setup("stock", "17")])], ids=str)
@pytest.mark.parametrize("language", CHAINS)
def test_each_lambda_of_a_line_is_found_before_its_class_loads(setup, language):
    source = CHAINS[language]
    with debugging_program(setup, *chains(language)) as debugger:
        debugger.do(f"directory {FOLDER}")
        for marker, names in RUNS[language].items():
            for name in sorted(set(names)):
                number = " abcd".index(name)
                debugger.do(f'log {at(source, marker)} "{marker} {name} {{{name} > 0}}" lambda {number}')
        debugger.do(f'log {at(source, "classes")} "outside" lambda 0')
        assert "only 4 lambdas" in debugger.refuses(f"break {at(source, 'classes')} lambda 5")
        debugger.run_to_end()
        assert debugger.texts("log") == [
            "outside", *(f"{marker} {name} true" for marker, names in RUNS[language].items() for name in names)]


def test_a_condition_names_variables_as_the_source_does():
    with debugging_program(Setup("ours", "17"), *program_in("kt", "demo.InlinesKt")) as debugger:
        debugger.do(f"break {at(KOTLIN, 'twice-second')} if a == 10")
        assert not debugger.do("continue")["condition_error"]
    with debugging_program(Setup("ours", "17"), *chains("kt")) as debugger:
        debugger.do(f"break {at(CHAINS['kt'], 'boxed')} if last == null")
        assert not debugger.do("continue")["condition_error"]
        assert debugger.value("last") == "null" and debugger.run_to_end()
    with debugging_program(Setup("ours", "17"), *chains("scala")) as debugger:
        debugger.do(f"break {at(CHAINS['scala'], 'local')} if text.length() == 2")
        assert not debugger.do("continue")["condition_error"] and debugger.value("text") == '"a!"'


def test_a_lambda_that_the_text_does_not_show_is_not_mistaken_for_another():
    with debugging_program(Setup("ours", "17"), *chains("scala")) as debugger:
        debugger.do(f"directory {FOLDER}", f"break {at(CHAINS['scala'], 'by-name')} lambda 2",
                    f"tbreak {at(CHAINS['scala'], 'open')} lambda 1")
        assert place_of(debugger.do("continue")) == at(CHAINS["scala"], "open")
        assert "cannot be told apart" in debugger.do("breakpoints")["breakpoints"][0]["problem"]


@pytest.mark.parametrize("language", ["kt", *thorough(["scala", "groovy"])])
def test_an_editor_chooses_a_lambda_by_its_column(folder, language):
    source, line = {"path": CHAINS[language]}, ledger.line_of("classes", CHAINS[language])
    text = CHAINS[language].read_text().splitlines()[line - 1]
    with Adapter() as adapter:
        adapter.ask("launch", command=[*launcher(jdk("17")), "-XX:TieredStopAtLevel=1", *chains(language)], cwd=folder)
        found = adapter.ask("breakpointLocations", source=source, line=line)["breakpoints"]
        assert [text[each["column"] - 1:].lstrip("{ ")[0] for each in found[1:]] == list("abcd")
        adapter.ask("setBreakpoints", source=source, breakpoints=[{"line": line, "column": text.index("* 2") + 1}])
        adapter.ask("configurationDone")
        assert adapter.locals(adapter.stopped("breakpoint")[0])["c"] == "2"


@pytest.mark.parametrize("setup", [Setup("ours", "17"), *thorough([Setup("stock", "17")])], ids=str)
@pytest.mark.parametrize("language", ["kt", "scala", *thorough(["groovy"])])
def test_steps_pass_the_methods_that_give_default_arguments(setup, language):
    source = CHAINS[language]
    with debugging_program(setup, *chains(language)) as debugger:
        debugger.do(f"tbreak {at(source, 'defaults')}", "continue")
        if language == "kt":
            assert walk(debugger, "step") == [at(source, "mark")]
        assert walk(debugger, "step") == [at(source, "greet")]
        stop = debugger.do("finish")
        assert (place_of(stop), stop["detail"]) == (at(source, "defaults"), '"a!"')
        if language == "kt":
            assert debugger.stop("next", "step into area") == ("area", ledger.line_of("area", source))


def pages(folder):
    libraries = jars("tomcat10-embed-core", "tomcat10-embed-jasper", "tomcat10-embed-el", "jakarta-annotation-api",
                     "eclipse-jdt-core")
    classes = jdk("17").compile(FOLDER / "Pages.java", options=("-cp", libraries, "-Xlint:-path,-classfile"))
    return ["-cp", f"{classes}:{libraries}", "Pages", str(FOLDER / "webapp"), str(folder / "tomcat")]


@pytest.mark.parametrize("setup", thorough([Setup("ours", "17"), Setup("stock", "17")]), ids=str)
def test_jsp(setup, folder):
    with debugging_program(setup, *pages(folder)) as debugger:
        debugger.do("break index.jsp:2", "break total.jspf:1")
        assert [debugger.do("continue")["place"]["source"] for _ in range(3)] == [
            "cart/index.jsp", "index.jsp", "cart/total.jspf"]
        assert debugger.value("price") == "4"


def test_jsp_in_an_editor(folder):
    page = FOLDER / "webapp/index.jsp"
    with Adapter() as adapter:
        adapter.ask("launch", command=[*launcher(jdk("17")), "-XX:TieredStopAtLevel=1", *pages(folder)], cwd=folder)
        adapter.break_at(page, 2)
        adapter.ask("configurationDone")
        top = adapter.stopped("breakpoint")[0]
        places = [(top["source"]["path"], top["line"])]
        while places[-1] != (str(page), 4):
            adapter.ask("next", threadId=adapter.thread)
            top = adapter.stopped("step")[0]
            places.append((top["source"]["path"], top["line"]))
        assert places[:2] == [(str(page), 2), (str(FOLDER / "webapp/cart/total.jspf"), 1)] and len(places) <= 4
        date = adapter.ask("evaluate", expression="Date.class", frameId=top["id"])
        assert date["result"] == "java.sql.Date.class"
        adapter.ask("stepIn", threadId=adapter.thread)
        assert adapter.stopped("step")[0]["source"]["path"] == str(page)


@on_both_agents
def test_short_names_bind_outside_the_jdk_and_a_pending_breakpoint_says_why(setup):
    classes = jdk("17").compile(FOLDER / "Natives.java", options=("-cp", jars("jna"), "-g:none"))
    with debugging_program(setup, "-cp", f"{classes}:{jars('jna')}", "Natives") as debugger:
        debugger.do("break Pointer.createConstant", "break Natives.java:5", "break other.Pointer.share",
                    "break LauncherHelper.abort")
        assert debugger.do("continue")["place"]["class"] == "com.sun.jna.Pointer"
        assert [each["problem"] for each in debugger.do("breakpoints")["breakpoints"]] == [
            None, "Natives is loaded, but does not name its source file; compile it with -g",
            "com.sun.jna.Pointer is loaded, but is in another package",
            "sun.launcher.LauncherHelper is loaded, but a class inside the JDK needs its whole name"]


@on_both_agents
def test_jacoco(setup, folder):
    source = SOURCES / "Steps.java"
    with zipfile.ZipFile(jars("org.jacoco.agent")) as jar:
        agent = jar.extract("jacocoagent.jar", folder)
    classes = jdk("17").compile(source, options=FOR_EVERY_JDK)
    with debugging_program(setup, f"-javaagent:{agent}=output=none,includes=Steps*", "-cp", str(classes), "Steps",
                           "calls") as debugger:
        assert place_of(debugger.do("tbreak Steps.one", "continue")) == at(source, "one")
        assert place_of(debugger.do("tbreak Steps.twice", "continue")) == at(source, "twice")
        assert debugger.variables() == {"n": "1"}
        assert walk(debugger, "finish", "step")[1] == at(source, "twice") and debugger.variables() == {"n": "5"}
        # Any other agent's transformer is passed as well.
        debugger.do("skip remove org.jacoco.*", f"tbreak {at(source, 'late')}", "continue")
        assert debugger.stop("step")[0] == "<init>"
