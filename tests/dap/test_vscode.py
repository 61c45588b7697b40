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
CODE_SERVER = os.environ.get("JLOUPE_CODE_SERVER")
KEYS = {"F5": 116, "F9": 120, "F10": 121}


class Editor(Browser):
    def press(self, key):
        for kind in ("rawKeyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, code=key, windowsVirtualKeyCode=KEYS[key])

    def await_text(self, selector, text):
        deadline = time.monotonic() + 60
        while text not in (shown := " ".join(self.each(selector)).replace("\xa0", " ")):
            assert time.monotonic() < deadline, f"{selector} has no {text}: {shown}"
            time.sleep(0.2)


def make_project(folder):
    (folder / ".vscode").mkdir(parents=True)
    shutil.copy(GREETER, folder)
    launch = {"type": "jloupe", "request": "launch", "name": "Greeter", "cwd": "${workspaceFolder}",
              "mainClass": "Greeter", "args": ["read"], "javaExec": str(jdk("17").tool("java")),
              "classPaths": [str(jdk("17").compile(GREETER, options=FOR_EVERY_JDK))], "console": "integratedTerminal"}
    (folder / ".vscode/launch.json").write_text(json.dumps({"configurations": [launch]}))
    (folder / ".vscode/settings.json").write_text(json.dumps({"terminal.integrated.gpuAcceleration": "off"}))


def debug_greeter(editor, screenshots):
    line = ledger.line_of("greet", GREETER)
    editor.await_text(".explorer-folders-view", "Greeter.java")
    editor.click(".explorer-folders-view .label-name", "Greeter.java")
    editor.await_text(".view-lines", "greetings++")
    editor.click(".view-line", "greetings++")
    editor.await_text(".statusbar", f"Ln {line},")
    editor.press("F9")
    editor.press("F5")
    editor.await_text(".xterm-rows", "exec cat")
    editor.evaluate("document.querySelector('.xterm-helper-textarea').focus()")
    editor.call("Input.insertText", text="you\r")
    editor.await_text(".debug-variables", '"hello you"')
    editor.await_text(".debug-call-stack", f"{line}:")
    editor.screenshot(screenshots / "stopped.png")
    editor.press("F10")
    editor.await_text(".debug-call-stack", f"{line + 1}:")
    editor.press("F5")
    editor.await_text(".xterm-rows", "hello you")


@pytest.mark.thorough
@pytest.mark.applies(when=bool(CODE_SERVER))
def test_vs_code_stops_steps_and_lends_its_terminal(tmp_path):
    make_project(tmp_path / "project")
    vsix = subprocess.check_output([ROOT / "scripts/package-extension", tmp_path], text=True).strip()
    path = f"{Path(JLOUPE).parent}:{Path(CODE_SERVER).parent}:{os.environ['PATH']}"
    environment = {"PATH": path, "HOME": str(tmp_path), "SHELL": "/bin/bash", "EXTENSIONS_GALLERY": "{}"}
    subprocess.run([CODE_SERVER, "--install-extension", vsix], env=environment, check=True)
    options = ("--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check "
               "--disable-workspace-trust").split()
    with spawn([CODE_SERVER, *options], env=environment, stdout=subprocess.PIPE, process_group=0) as server:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://127.0.0.1:\d+/", line)))
            with Editor(tmp_path / "profile", only_loopback=True) as editor:
                editor.call("Emulation.setDeviceMetricsOverride", width=1280, height=900, deviceScaleFactor=1,
                            mobile=False)
                editor.call("Page.navigate", url=f"{url}?folder={tmp_path}/project")
                try:
                    debug_greeter(editor, tmp_path)
                finally:
                    editor.screenshot(tmp_path / "last.png")
        finally:
            os.killpg(server.pid, signal.SIGKILL)
