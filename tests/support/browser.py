"""Headless Chromium, driven through the DevTools protocol on a pair of pipes."""

import base64
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any

from support.processes import spawn

FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync "
         "--disable-component-update --disable-extensions --hide-scrollbars --remote-debugging-pipe").split()


class Browser:
    """Use it in a `with`. `requests` and `errors` are those of the page that was opened last."""

    def __init__(self, profile: Path, wrapper: tuple[str, ...] = ()):
        program = os.environ.get("JLOUPE_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
        assert program, "Chromium is not installed; `make setup` installs it, or JLOUPE_CHROMIUM names it"
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        # It takes commands on descriptor 3 and answers on 4.
        command = [*wrapper, "sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, *FLAGS,
                   *as_root, f"--user-data-dir={profile}", "about:blank"]
        self.process = spawn(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                             process_group=0)
        self.unread = b""
        self.session: dict[str, str] = {}
        self.events: list[Any] = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *exception: object) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            piece = os.read(self.process.stdout.fileno(), 1 << 20)
            assert piece, "Chromium has ended"
            self.unread += piece
        text, _, self.unread = self.unread.partition(b"\0")
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method: str, **parameters: object) -> Any:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"id": 1, "method": method, "params": parameters, **self.session}) + "\0")
        self.process.stdin.flush()
        while "id" not in (message := self.receive()):
            pass
        assert "result" in message, message
        return message["result"]

    def seen(self, *methods: str) -> list[Any]:
        return [event["params"] for event in self.events if event.get("method") in methods]

    @property
    def requests(self) -> list[str]:
        return [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")]

    @property
    def errors(self) -> list[Any]:
        return self.seen("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening")

    def open(self, page: Path, scheme: str = "light", width: int = 1280, height: int = 900,
             scripts: bool = True) -> float:
        """Returns the seconds from the start of loading until the page has been painted; 0 without scripts."""
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.load("Page.navigate", url=page.as_uri())
        return self.settle() if scripts else 0

    def load(self, method: str, **parameters: object) -> None:
        self.events = []
        self.call(method, **parameters)
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def reload(self) -> None:
        self.load("Page.reload")
        self.settle()

    def back(self) -> None:
        """Within the page."""
        self.evaluate("new Promise(done => { addEventListener('popstate', () => setTimeout(done)); history.back() })")

    def settle(self) -> float:
        painted = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
        return float(self.evaluate(painted)) / 1000

    def evaluate(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector: str, expression: str = "it.textContent") -> Any:
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(it => {expression})")

    def click(self, selector: str, text: str = "") -> None:
        """With the mouse, near the top left of the first such element that has the text."""
        x, y = self.evaluate(f"""{{
            const it = [...document.querySelectorAll({json.dumps(selector)})]
                .find(each => each.textContent.includes({json.dumps(text)}));
            it.scrollIntoView({{block: "center"}});
            [it.getBoundingClientRect().x + 8, it.getBoundingClientRect().y + 8] }}""")
        for kind in ("mouseMoved", "mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.evaluate("new Promise(done => setTimeout(done))")

    def type(self, selector: str, text: str) -> None:
        self.evaluate(f"{{ const it = document.querySelector({json.dumps(selector)}); it.focus(); it.select() }}")
        self.call("Input.insertText", text=text)

    def press(self, *keys: str) -> None:
        codes = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
        for key in keys:
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key, code=key, windowsVirtualKeyCode=codes[key],
                          text="\r" if (key, kind) == ("Enter", "keyDown") else "")

    def print(self, file: Path) -> None:
        """As a PDF, with the browser's defaults, which leave out backgrounds."""
        file.write_bytes(base64.b64decode(self.call("Page.printToPDF")["data"]))

    def screenshot(self, file: Path) -> None:
        file.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
