"""Crashes of every sort, held against the JVM's own hs_err file where it writes one."""

import platform
import re
import resource
import signal
import time

import pytest

from support import cli
from support.jdks import MAIN, jdk, newer
from support.jvm import kernel_keeps_cores
from support.troubles import QUIET, check_of, frames_of, kinds, matrix, run_troubles, stripped, why, why_until

thorough = pytest.mark.thorough
needs_cores = pytest.mark.skipif(not kernel_keeps_cores(), reason="kernel.core_pattern sends cores elsewhere")
on_x86 = pytest.mark.applies(when=platform.machine() == "x86_64")
SMALLER = ["-Xmx16m", "-XX:ReservedCodeCacheSize=8m", "-XX:CompressedClassSpaceSize=8m"]
COMPILING = ["-Xbatch", "-XX:+UseSerialGC", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Faults::peek"]


def crash(name, folder, fault, flags=QUIET):
    with run_troubles(name, folder, "Faults", "", [*SMALLER, *flags]) as jvm:
        core = jvm.core(lambda: jvm.ask(fault))
    (finding,) = why(core)["findings"]
    assert (finding["kind"], finding["certainty"]) == ("crash", "certain")
    return finding


def names(finding, thread="culprit"):
    return [re.match(r"[^+(]*", text)[0] for text in frames_of(finding, thread)]


def hs_err(folder):
    (file,) = folder.glob("hs_err_pid*.log")
    return file.read_text(errors="replace")


@needs_cores
@pytest.mark.parametrize("name", MAIN + newer())
def test_a_fault_in_native_code(name, folder):
    finding = crash(name, folder, "throughCallback")
    assert finding["title"] == "The JVM crashed with SIGSEGV in store_result (libfaults.so)"
    assert finding["explanation"] == "It used address 0x0: a null pointer."
    theirs = re.search(r"# Problematic frame:\n# C +\[libfaults.so\+\w+\] +(\S+)", hs_err(folder))[1]
    assert frames_of(finding, "culprit")[0] == f"{theirs} (libfaults.so)"
    assert names(finding)[:3] == ["store_result", "Java_Faults_writeNull", "Faults.writeNull"]
    mixed = ["Faults.writeNull", "call_stub", "Java_Natives_callBack", "Natives.callBack", "Faults.throughCallback"]
    assert [each for each in dict.fromkeys(names(finding)) if each in mixed] == mixed


@needs_cores
@pytest.mark.parametrize("name", matrix("25"))
def test_a_fault_in_compiled_java(name, folder):
    finding = crash(name, folder, "peekCompiled", COMPILING)
    assert re.search(r"# Problematic frame:\n# J .*Faults.peek\(", hs_err(folder))
    assert finding["explanation"] == "It used address 0xdead0000000, where nothing is mapped."
    assert [each for each in names(finding) if each.startswith("Faults")][:2] == ["Faults.peek", "Faults.peekCompiled"]
    assert finding["groups"][0]["frames"][0]["kind"] == "java"


@needs_cores
@pytest.mark.parametrize("name", matrix("17"))
@pytest.mark.parametrize(
    "fault, top, words",
    [
        ("callNull", "0x0000000000000000", "It called address 0x0, where there is no code."),
        ("callData", "0x", ", where there is no code."),
        ("overflowStack", "descend", "It ran out of stack."),
        ("failAssertion", "abort", "Assertion `after == 42' failed."),
        ("raiseSignal", "", "Code in the process itself asked for that."),
        ("readCutFile", "Java_Faults_readCutFile", "a mapped file that was cut short"),
        pytest.param("divideByZero", "Java_Faults_divideByZero", "divided an integer by zero",
                     marks=on_x86),  # Other CPUs do not trap.
        ("crashUnhandled", "store_result", "a null pointer"),
    ],
)
def test_other_ways_to_die(name, fault, top, words, folder):
    finding = crash(name, folder, fault)
    assert words in finding["explanation"] and finding["title"].endswith("(libfaults.so)")
    assert names(finding)[0].startswith(top)
    assert names(finding).index(f"Faults.{fault}") == names(finding).index(f"Java_Faults_{fault}") + 1
    assert any("hs_err" in step["text"] for step in finding["next"]) == bool(list(folder.glob("hs_err*")))


def advice(finding):
    return " ".join(step["text"] for step in finding["next"])


@needs_cores
@pytest.mark.parametrize("name", matrix("8"))
def test_a_fault_in_the_c_library(name, folder):
    """An empty --sysroot hides a debug package of libc, if there is one."""
    with run_troubles(name, folder, "Faults", "", [*SMALLER, *QUIET, f"-XX:ErrorFile={folder}/%%p-%p.log"]) as jvm:
        core = jvm.core(lambda: jvm.ask("measureNull"))
    (folder / "empty").mkdir()
    (finding,) = why(core, "--sysroot", folder / "empty")["findings"]
    assert re.fullmatch(r"The JVM crashed with SIGSEGV in \w*strlen\w* \(libc.so.6\), called from "
                        r"Java_Faults_measureNull \(libfaults.so\)", finding["title"])
    (report,) = folder.glob("*.log")
    assert f"own report, {report}." in advice(finding) and "hs_err" not in advice(finding)


@needs_cores
@on_x86  # The leaf is x86 assembly.
@pytest.mark.parametrize("flag, words", [("ErrorFileToStderr", "in its standard error"),
                                         ("SuppressFatalErrorMessage", "writes no report")])
def test_a_leaf_without_unwind_data_and_a_report_without_a_file(flag, words, folder):
    finding = crash("21", folder, "faultInBareLeaf", [*QUIET, f"-XX:+{flag}"])
    assert finding["title"] == "The JVM crashed with SIGSEGV in bare_leaf (libfaults.so)"
    assert names(finding)[:3] == ["bare_leaf", "Java_Faults_faultInBareLeaf", "Faults.faultInBareLeaf"]
    assert words in advice(finding) and "hs_err" not in advice(finding) and not list(folder.glob("*.log"))


@needs_cores
@pytest.mark.parametrize("name", matrix("8"))
def test_a_thread_that_the_jvm_does_not_know(name, folder):
    finding = crash(name, folder, "crashOtherThread")
    assert names(finding, "native thread")[:2] == ["store_result", "run_worker"]


@needs_cores
def test_a_virtual_thread(folder):
    finding = crash("25", folder, "onVirtualThread")
    assert names(finding, "virtual culprit")[:3] == ["store_result", "Java_Faults_writeNull", "Faults.writeNull"]
    assert finding["groups"][1]["role"] == "its carrier"


@needs_cores
def test_a_signal_that_was_sent_is_no_fault(folder):
    with run_troubles("17", folder, "Faults", "", [*SMALLER, *QUIET]) as jvm:
        (finding,) = why(jvm.core(lambda: jvm.process.send_signal(signal.SIGSEGV)))["findings"]
    assert finding["title"] == "The JVM was killed by a SIGSEGV that was sent to it"


@needs_cores
@pytest.mark.parametrize("name", matrix("8", "25") + newer())
def test_crash_on_out_of_memory(name, folder):
    with run_troubles(name, folder, "Hoards", "", [*SMALLER, *QUIET, "-XX:+CrashOnOutOfMemoryError"]) as jvm:
        document = why(jvm.core(lambda: jvm.ask("fill")))
    assert kinds(document) == ["crash", "full_heap"]
    stop, heap = document["findings"]
    assert stop["title"] == "The JVM stopped itself at an OutOfMemoryError: Java heap space"
    assert "Hoards.add" in names(stop, "main") and not [each for each in names(stop, "main") if "VMError" in each]
    assert "Hoards$Session" in [each["description"] for each in heap["objects"]]


@needs_cores
def test_a_crash_at_one_large_allocation_does_not_clear_the_heap(folder):
    with run_troubles("25", folder, "Hoards", "", [*SMALLER, *QUIET, "-XX:+CrashOnOutOfMemoryError"]) as jvm:
        document = why(jvm.core(lambda: jvm.ask("askForTheWholeHeap")))
    check = check_of(document, "full_heap")
    assert kinds(document) == ["crash"] and check["result"] == "unsure" and "an allocation failed" in check["note"]


@needs_cores
@pytest.mark.parametrize("name", ["8", "25"] + newer())
def test_without_symbols(name, folder):
    with run_troubles(stripped(jdk(name), folder), folder, "Faults", "", [*SMALLER, *QUIET]) as jvm:
        calm = why(jvm.pid)
        assert kinds(calm) == [] and check_of(calm, "safepoint")["result"] == "not_checked"
        assert check_of(calm, "crash")["result"] == ("unsure" if name == "8" else "clear")
        assert re.search(r"safepoint +not checked: libjvm.so has no .symtab", cli.run("why", jvm.pid).stdout)
        (finding,) = why(jvm.core(lambda: jvm.ask("writeNull")))["findings"]
    assert finding["title"] == "The JVM crashed with SIGSEGV in store_result (libfaults.so)"
    assert finding["explanation"] == "It used address 0x0: a null pointer."


@needs_cores
def test_a_fatal_error_of_the_jvm(folder):
    finding = crash("21", folder, "notifyUnowned", [*QUIET, "-XX:AbortVMOnException=java.lang.IllegalMonitorState"])
    assert finding["title"].startswith("The JVM stopped at a fatal error in ")
    assert re.search(r"#  (fatal error: .*)", hs_err(folder))[1] in finding["explanation"]
    assert "Faults.notifyUnowned" in names(finding) and not [each for each in names(finding) if "VMError" in each]


@needs_cores
def test_a_fatal_error_without_symbols(folder):
    flags = [*SMALLER, *QUIET, "-XX:+CrashOnOutOfMemoryError"]
    with run_troubles(stripped(jdk("21"), folder), folder, "Hoards", "", flags) as jvm:
        stop, heap = why(jvm.core(lambda: jvm.ask("fill")))["findings"]
    assert "cannot be read without .symtab" in stop["explanation"] and heap["kind"] == "full_heap"


@needs_cores
def test_a_core_that_does_not_record_the_cause_of_its_signal(folder):
    with run_troubles("17", folder, "Faults", "", [*SMALLER, *QUIET]) as jvm:
        core = jvm.core(lambda: jvm.ask("crashUnhandled"))
    with open(core, "r+b") as file:
        file.seek(file.read(1 << 20).index(b"IGISCORE"))  # The type and the owner of NT_SIGINFO.
        file.write(b"none")
    check = check_of(why(core), "crash")
    assert check["result"] == "unsure" and "SIGSEGV" in check["note"]


def test_a_core_from_gdb_is_no_crash(folder):
    with run_troubles("8", folder, "Faults", "", [*SMALLER, *QUIET]) as jvm:
        document = why(jvm.gcore())
    assert kinds(document) == [] and check_of(document, "crash")["result"] == "clear"


@pytest.mark.parametrize("name", matrix("8", "21"))
def test_a_process_that_waits_in_its_error_handler(name, folder):
    with run_troubles(name, folder, "Faults", "", [*QUIET, "-XX:OnError=touch waiting; read line"]) as jvm:
        jvm.ask("writeNull")
        while not (folder / "waiting").exists():
            assert jvm.process.poll() is None
            time.sleep(0.01)
        (finding,) = why(jvm.pid)["findings"]
    assert names(finding)[:3] == ["store_result", "Java_Faults_writeNull", "Faults.writeNull"]


@pytest.mark.parametrize(
    "name, flags, size",
    [
        ("25", "-XX:+UseEpsilonGC -XX:EpsilonMinHeapExpand=16m -Xlog:disable", r"16\.0 MiB"),
        pytest.param("8", "-XX:+UseSerialGC", r"[\d.]+ [KM]iB", marks=thorough),
    ],
)
def test_no_native_memory(name, flags, size, folder):
    """The JVM writes no core for this."""
    options = ["-Xint", "-Xms8m", "-XX:+ShowMessageBoxOnError", *flags.split()]
    with run_troubles(name, folder, "Hoards", "", options) as jvm:
        jvm.ask("some")  # So that all is loaded, and only the heap has to grow.
        # Less than it has mapped already, so that it cannot.
        resource.prlimit(jvm.pid, resource.RLIMIT_AS, (100 << 20, 100 << 20))
        print("fill", file=jvm.process.stdin, flush=True)
        (finding,) = why_until(jvm.pid, kinds)["findings"]
    assert re.fullmatch(f"The JVM could not get {size} of native memory", finding["title"])
