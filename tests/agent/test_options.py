import os
import shutil
import socket
import subprocess

import pytest

from support.agent import AGENT, classes, launcher
from support.jdks import MAIN, Jdk, jdk, newer
from support.processes import spawn
from support.wire import BREAKPOINT, CLASS_PREPARE, EXCEPTION, LISTEN, Client, Target, eventually, pack, text

each_jdk = pytest.mark.parametrize("name", MAIN + newer())
SERVER = "transport=dt_socket,server=y"
VM_START = 90


@pytest.mark.parametrize("address,host", [("", "127.0.0.1"), (",address=0", "127.0.0.1"), (",address=:0", "127.0.0.1"),
                                          (",address=localhost:0", "127.0.0.1"), (",address=[::1]:0", "::1"),
                                          (",address=::1:0,strict=y,stdalloc=n,mutf8=y", "::1")])
def test_address_forms(address, host):
    with Target("17", "calls", SERVER + address) as target:
        assert Client(socket.create_connection((host, int(target.address())))).next_event()[:2] == (VM_START, 0)


@pytest.mark.parametrize("options,status,message", [
    ("help", 0, "includevirtualthreads=y|n"),
    (SERVER + ",suspnd=n", 1, "unknown option 'suspnd'"),
    (SERVER + ",suspend=maybe", 1, "suspend takes y or n"),
    ("server=y", 1, "no transport specified"),
    ("transport=dt_socket", 1, "must have a connection address"),
    (SERVER + ",onuncaught=y", 1, "Specify launch="),
    (SERVER + ",onjcmd=y", 1, "copy this library over the JDK's libjdwp.so"),
    (SERVER + ",address=70000", 2, "ERROR: transport error 103: invalid port number"),
    (SERVER + ",allow=10.0.0.0/33", 2, "ERROR: transport error 103: invalid IP address or netmask"),
    (SERVER + ",timeout=50", 2, "ERROR: transport error 203: timed out"),
    ("transport=dt_nothing,server=y", 2, "transport library not found: dt_nothing"),
])
def test_a_start_that_cannot_work_says_why(options, status, message):
    with Target("17", "calls", options) as target:
        result = target.wait()
        assert result[0] == status and message in result[1] and "version-1" not in result[1]


def test_a_port_in_use_and_a_closed_one_are_transport_errors():
    with socket.create_server(("127.0.0.1", 0)) as taken, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for options in (f"{SERVER},address={taken.getsockname()[1]}",
                        f"transport=dt_socket,address={closed.getsockname()[1]}"):
            with Target("17", "calls", options) as target:
                assert target.line("ERROR: transport error 202: ") and target.wait()[0] == 2


def test_a_timeout_does_not_end_a_running_program():
    with Target("17", "park", SERVER + ",suspend=n,timeout=50") as target:
        assert target.line("ERROR: transport error 203: ").endswith("the agent no longer listens")
        assert target.process.poll() is None


def test_quiet_from_java_tool_options():
    prefix = ["env", f"JAVA_TOOL_OPTIONS=-agentpath:{AGENT}={SERVER},suspend=n,quiet=y,classlog=/dev/stdout"]
    with Target("17", "calls", agent=None, prefix=prefix) as target:
        status, output = target.wait()
        assert status == 0 and '"name":"Subject"' in output and "Listening" not in output


def test_loading_twice_is_refused():
    with Target("17", "calls", flags=[f"-agentpath:{AGENT}={LISTEN}"]) as target:
        assert target.line("ERROR: JDWP Cannot load this JVM TI agent twice") and target.wait()[0] == 1


@each_jdk
def test_attaching_to_a_listening_debugger(name):
    with socket.create_server(("127.0.0.1", 0)) as debugger:
        debugger.settimeout(60)
        with Target(name, "calls", f"transport=dt_socket,address=127.0.0.1:{debugger.getsockname()[1]}") as target:
            client = Client(debugger.accept()[0])
            client.start()
            client.ask((1, 10), pack("i", 7))
            assert target.wait() == (7, "")


@pytest.mark.parametrize("name", ["8", "25", *newer()])
@pytest.mark.parametrize("trigger,thrower", [("onthrow=java.lang.IllegalStateException", "fail"),
                                             ("onuncaught=y", "throwTwice")])
def test_starting_at_an_exception(name, trigger, thrower):
    with Target(name, "throws", f"{LISTEN},{trigger},launch=echo launched") as target:
        client = target.attach(target.line("launched dt_socket "))
        kind, request, thread = client.next_event()
        assert (kind, request) == (EXCEPTION, 0)
        assert client.frames(thread)[0][3] == client.member(client.type("Subject"), thrower)


def test_another_transport_is_loaded(folder):
    runtime = jdk("17")
    (folder / "libdt_other.so").symlink_to(runtime.home / "lib/libdt_socket.so")
    with Target(runtime, "calls", "transport=dt_other,server=y,address=127.0.0.1:0",
                prefix=["env", f"LD_LIBRARY_PATH={folder}"]) as target:
        client = target.attach(target.line("Listening for transport dt_other at address: "))
        client.start()
        client.resume()
        assert target.line("version-1 8") and target.wait()[0] == 0


def jdk_with_our_agent(name, folder):
    """Links, but for the files that find the JDK by their own real path."""
    original = jdk(name).home.resolve()

    def link(source, destination):
        base = os.path.basename(source)
        if base in ("java", "libjvm.so", "libjli.so", "libjdwp.so"):
            return shutil.copy(AGENT if base == "libjdwp.so" else source, destination)
        return os.symlink(source, destination)

    shutil.copytree(original, folder / "jdk", copy_function=link, ignore_dangling_symlinks=True,
                    ignore=shutil.ignore_patterns("legal", "man", "docs", "demo", "sample", "jmods", "src.zip"))
    return Jdk(name, folder / "jdk")


def jcmd(name, target, *command):
    return subprocess.check_output([jdk(name).tool("jcmd"), str(target.process.pid), *command], text=True, timeout=90)


@each_jdk
def test_in_place_of_libjdwp(name, folder):
    on_jcmd = name in ("17", "21")
    options = LISTEN + ",suspend=n" + (",onjcmd=y" if on_jcmd else "")
    with Target(jdk_with_our_agent(name, folder), "announcedPark", options, agent="-agentlib:jdwp") as target:
        if on_jcmd:
            target.line("parking")
            assert not any("Listening" in line for line in target.lines)
            assert "Debugging has been started" in jcmd(name, target, "VM.start_java_debugging")
        client = target.attach()
        assert "jloupe" in client.ask((1, 1)).text()


@each_jdk
def test_the_listener_address_is_an_agent_property(name):
    with Target(name, "announcedPark", LISTEN + ",suspend=n") as target:
        port = target.address()
        target.line("parking")
        runtime = jdk(name)
        command = [runtime.tool("java"), "-cp", f"{classes()}:{runtime.home}/lib/tools.jar", "ListenerAddress"]
        assert subprocess.check_output([*command, str(target.process.pid)], text=True) == f"dt_socket:{port}\n"


@pytest.mark.parametrize("standby", "ny")
@each_jdk
def test_jdb(name, standby, folder):
    with Target(name, "calls", f"{LISTEN},standby={standby}", flags=["-Xcheck:jni"]) as target, \
            open(folder / "jdb.txt", "w") as log:
        jdb = spawn([jdk(name).tool("jdb"), "-J-XX:TieredStopAtLevel=1", "-attach", f"127.0.0.1:{target.address()}"],
                    stdin=subprocess.PIPE, stdout=log, stderr=log)
        try:
            for command, expected in [("", "main[1]"), ("stop in Swapped.inner", "Deferring"), ("cont", "worker[1]"),
                                      ("print argument * 2", "= 16"), ("where", "[2] Swapped.outer"),
                                      ("set argument = 20", "= 20"), ("step up", "Swapped.outer(), line"),
                                      ("cont", "The application exited")]:
                print(command, file=jdb.stdin, flush=True) if command else None
                eventually(lambda: expected in (folder / "jdb.txt").read_text())
        finally:
            jdb.kill()
            jdb.wait()
        assert target.line("version-1 20 ")
        assert any("escape analysis" in line for line in target.lines) == (standby == "y" and int(name) <= 11)


def test_deferred_breakpoints_fire_with_an_aot_cache(folder):
    runtime = jdk("25")
    jar, cache = folder / "subject.jar", folder / "subject.aot"
    subprocess.run([runtime.tool("jar"), "cf", jar, "-C", classes(), "."], check=True, timeout=90)
    plain = [word for word in launcher(runtime) if not word.startswith(("LD_PRELOAD", "--enable-native"))]
    subprocess.run([*plain, "--enable-native-access=ALL-UNNAMED",
                   f"-XX:AOTCacheOutput={cache}", "-cp", jar, "Subject", "platform", "calls"], check=True, timeout=150)
    for standby in "ny":
        with Target(runtime, "calls", f"{LISTEN},standby={standby}", flags=[f"-XX:AOTCache={cache}"],
                    class_path=jar) as target:
            client = target.attach()
            client.next_event()
            is_linked_already = client.ask((1, 2), text("LSwapped;")).take("i") == 1
            assert is_linked_already == (standby == "y")
            if not is_linked_already:
                client.request(CLASS_PREPARE, 2, b"\5" + text("Swapped"))
                client.resume()
                assert client.next_event()[0] == CLASS_PREPARE
            swapped = client.type("Swapped")
            client.request(BREAKPOINT, 2, pack("BBQQq", 7, 1, swapped, client.member(swapped, "inner"), 0))
            client.resume()
            assert client.next_event()[0] == BREAKPOINT
