"""The extension, installed from its .vsix in VS Code (conda-forge's code-server) and driven in Chromium."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import ledger
from support.agent import FOR_EVERY_JDK
from support.browser import Browser
from support.cli import JLOUPE
from support.jdks import ROOT, jdk
from support.processes import spawn

GREETER = ROOT / "tests/debug/launched/Greeter.java"
SCREENSHOTS = Path(JLOUPE).parent / "screenshots"
CODE_SERVER = os.environ.get("JLOUPE_CODE_SERVER")
# Some of its extensions call home whatever the options say, so it gets a network with nothing but loopback.
ISOLATED = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
KEYS = {"Enter": 13, "F5": 116, "F9": 120, "F10": 121}


class Editor(Browser):
    def press(self, key):
        for kind in ("rawKeyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, code=key, windowsVirtualKeyCode=KEYS[key])

    def comes_to_show(self, selector):
        deadline = time.monotonic() + 2
        while not self.each(selector) and time.monotonic() < deadline:
            time.sleep(0.2)
        return bool(self.each(selector))

    def await_text(self, selector, text):
        deadline = time.monotonic() + 120
        while text not in (shown := " ".join(self.each(selector, "it.innerText")).replace("\xa0", " ")):
            assert time.monotonic() < deadline, f"{selector} has no {text}: {shown}"
            time.sleep(0.2)


def make_project(folder):
    (folder / ".vscode").mkdir(parents=True)
    shutil.copy(GREETER, folder)
    launch = {"type": "jloupe", "request": "launch", "name": "Greeter", "cwd": "${workspaceFolder}",
              "mainClass": "Greeter", "args": ["read"], "internalConsoleOptions": "neverOpen",
              "javaExec": str(jdk("17").tool("java")),
              "classPaths": [str(jdk("17").compile(GREETER, options=FOR_EVERY_JDK))], "console": "integratedTerminal"}
    (folder / ".vscode/launch.json").write_text(json.dumps({"configurations": [launch]}))
    settings = {"terminal.integrated.gpuAcceleration": "off", "chat.disableAIFeatures": True,
                "workbench.secondarySideBar.defaultVisibility": "hidden"}
    (folder / ".vscode/settings.json").write_text(json.dumps(settings))


def debug_greeter(editor):
    line = ledger.line_of("greet", GREETER)
    editor.await_text(".explorer-folders-view", "Greeter.java")
    editor.click(".explorer-folders-view .label-name", "Greeter.java")
    editor.await_text(".view-lines", "greetings++")
    editor.click(".view-line", "greetings++")
    editor.await_text(".statusbar", f"Ln {line},")
    # Until the extension has loaded, a Java file has no breakpoints and the key does nothing.
    for _ in range(30):
        editor.press("F9")
        if editor.comes_to_show(".monaco-editor .codicon-debug-breakpoint"):
            break
    editor.press("F5")
    editor.await_text(".xterm-rows", "/terminal")
    editor.await_text(".debug-call-stack", "Finalizer")
    editor.evaluate("document.querySelector('.xterm-helper-textarea').focus()")
    editor.call("Input.insertText", text="you")
    editor.press("Enter")
    editor.await_text(".debug-variables", '"hello you"')
    editor.await_text(".debug-call-stack", f"{line}:")
    editor.screenshot(SCREENSHOTS / "stopped.png")
    editor.press("F10")
    editor.await_text(".debug-call-stack", f"{line + 1}:")
    editor.press("F5")
    editor.await_text(".xterm-rows", "hello you")


@pytest.mark.thorough
@pytest.mark.timeout(500)
@pytest.mark.applies(when=bool(CODE_SERVER))
def test_vs_code_stops_steps_and_lends_its_terminal(tmp_path):
    make_project(tmp_path / "project")
    SCREENSHOTS.mkdir(exist_ok=True)
    vsix = subprocess.check_output([ROOT / "scripts/package-extension", tmp_path], text=True).strip()
    path = f"{Path(JLOUPE).parent}:{Path(CODE_SERVER).parent}:{os.environ['PATH']}"
    environment = {"PATH": path, "HOME": str(tmp_path), "SHELL": "/bin/bash", "HISTFILE": "/dev/null",
                   "EXTENSIONS_GALLERY": "{}"}
    (tmp_path / ".bash_profile").write_text(f"PATH={path}\n")  # Extensions get the PATH of a login shell.
    subprocess.run([*ISOLATED, CODE_SERVER, "--install-extension", vsix], env=environment, check=True)
    options = ("--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check "
               "--disable-workspace-trust").split()
    command = [*ISOLATED, CODE_SERVER, *options]
    with spawn(command, env=environment, stdout=subprocess.PIPE, process_group=0) as server:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://127.0.0.1:\d+/", line)))
            with Editor(tmp_path / "profile", ("nsenter", "--net", f"--target={server.pid}")) as editor:
                editor.call("Emulation.setDeviceMetricsOverride", width=1280, height=900, deviceScaleFactor=1,
                            mobile=False)
                editor.call("Page.navigate", url=f"{url}?folder={tmp_path}/project")
                try:
                    debug_greeter(editor)
                finally:
                    editor.screenshot(SCREENSHOTS / "last.png")
        finally:
            os.killpg(server.pid, signal.SIGKILL)
