"""The man pages through groff, and the completions through their shells."""

import os
import pty
import subprocess

import pytest

from support import cli
from support.jdks import BUILD, jdk
from support.jvm import run_program
from support.processes import spawn

SHARE = BUILD / "share"
COMMANDS = cli.commands()


def rendered(page):
    groff = ["groff", "-k", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=300n", SHARE / f"man/man1/{page}.1"]
    result = subprocess.run(groff, check=True, capture_output=True, encoding="utf-8")
    assert result.stderr == ""
    return " ".join(result.stdout.split())


def test_the_man_pages_say_all_that_the_help_says():
    assert {"ps", "stack", "capture"} <= set(COMMANDS)
    overview = rendered("jloupe")
    symptoms = [line[:-1] for line in cli.run("--help").stdout.splitlines() if line.endswith(":")]
    assert symptoms and all(symptom in overview for symptom in symptoms)
    for command in COMMANDS:
        page = rendered(f"jloupe-{command}")
        assert f"jloupe-{command}(1)" in overview
        for line in cli.run(command, "--help").stdout.splitlines():
            assert line.endswith(":") or " ".join(line.removeprefix("Usage:").split()) in page, line


@pytest.fixture
def jvm(folder):
    (folder / "a core").touch()
    (folder / "a folder").mkdir()
    with run_program(jdk("17"), folder, "Resting", ["-Xint", "-XX:+UseSerialGC"]) as jvm:
        yield jvm


def test_bash_completes_commands_options_files_and_jvms(jvm):
    def offered(*words):
        script = """. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            _jloupe "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\\n' "${COMPREPLY[@]}" """
        command = ["bash", "-c", script, SHARE / "bash-completion/completions/jloupe", cli.JLOUPE, *words]
        return set(subprocess.check_output(command, cwd=jvm.folder, text=True).splitlines()) - {""}

    assert offered("") >= set(COMMANDS) and offered("sta") == {"stack"} and offered("help", "cap") == {"capture"}
    for command in COMMANDS:
        assert offered(command, "--") == {*cli.options_of(command), "--help"}
    assert offered("stack", "") >= {str(jvm.pid), "a core"}
    assert offered("stack", "--sysroot", "a") == {"a folder"}
    assert offered("capture", "-o", "a c") == {"a core"}
    assert str(jvm.pid) in (pids := offered("capture", "")) and "a core" not in pids
    assert offered("retained", "--depth", "") == set()


def test_zsh_completes_commands_options_files_and_jvms(jvm):
    (jvm.folder / ".zshrc").write_text(
        f"""fpath=({SHARE}/zsh/site-functions $fpath); autoload compinit; compinit -uD; PS1=; LISTMAX=999
        list() {{ zle list-choices; zle -R; BUFFER='print END$((1 + 1))'; zle accept-line }}
        zle -N list; bindkey ^T list
        print END$((1 + 1))"""
    )
    ours, theirs = pty.openpty()
    environment = {"ZDOTDIR": str(jvm.folder), "TERM": "xterm", "PATH": f"{BUILD}:{os.environ['PATH']}", "LINES": "500"}
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "start_new_session": True}

    def listed(line):
        os.write(ours, line.encode())
        screen = b""
        while b"END2" not in screen:
            screen += os.read(ours, 65536)
        assert b"_arguments:" not in screen, screen
        return screen.decode()

    with spawn(["zsh", "-d", "-i"], cwd=jvm.folder, env=environment, **terminal) as zsh:
        os.close(theirs)
        try:
            listed("")
            screen = listed("jloupe \x14")
            assert [command for command in COMMANDS if command not in screen] == []
            for command in COMMANDS:
                screen = listed(f"jloupe {command} --\x14")
                assert [option for option in cli.options_of(command) if option not in screen] == []
            assert str(jvm.pid) in (screen := listed("jloupe stack \x14")) and "core" in screen
            assert "folder" in (screen := listed("jloupe stack --sysroot a\x14")) and "core" not in screen
        finally:
            zsh.kill()
            os.close(ours)
