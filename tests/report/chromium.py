"""Headless Chromium, for browse.py."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
from typing import Any

KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39,
             "ArrowDown": 40}
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--hide-scrollbars",
         "--remote-debugging-pipe"]


class Chromium:
    """Speaks the DevTools protocol over Chromium's file descriptors 3 and 4, so no port is opened."""

    def __init__(self, profile: str) -> None:
        its_input, self.commands = os.pipe()
        self.replies, its_output = os.pipe()

        def pass_pipes() -> None:
            copies = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (its_input, its_output)]
            for number, copy in enumerate(copies, 3):
                os.dup2(copy, number)

        command = [shutil.which("chromium") or "chromium", *FLAGS, f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")  # or it will not start
        self.process = subprocess.Popen(command, preexec_fn=pass_pipes, close_fds=False, stdout=sys.stderr)
        os.close(its_input)
        os.close(its_output)
        self.unread = b""
        self.calls = 0
        self.events: list[Any] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network"):
            self.call(f"{domain}.enable")

    def call(self, method: str, **params: Any) -> Any:
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            if message.get("method") == "Page.javascriptDialogOpening":
                raise RuntimeError(f"the page opened a dialog: {message}")
            self.events.append(message)
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            if not (piece := os.read(self.replies, 1 << 20)):
                raise RuntimeError("Chromium has ended")
            self.unread += piece
        text, self.unread = self.unread.split(b"\0", 1)
        return json.loads(text)

    def close(self) -> None:
        os.close(self.commands)
        self.process.wait()

    def navigate(self, url: str) -> None:
        self.call("Page.navigate", url=url)

    def value(self, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{expression}: {reply['exceptionDetails']}")
        return reply["result"].get("value")

    def insert(self, text: str) -> None:
        self.call("Input.insertText", text=text)

    def press(self, key: str) -> None:
        text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=KEY_CODES.get(key, 0),
                      text=text if kind == "keyDown" else "")

    def move(self, x: float, y: float) -> None:
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)

    def drag(self, x: float, y: float, across: float) -> None:
        steps = [("mousePressed", x), *[("mouseMoved", x + across)] * bool(across), ("mouseReleased", x + across)]
        for kind, place in steps:
            self.call("Input.dispatchMouseEvent", type=kind, x=place, y=y, button="left", clickCount=1)

    def wheel(self, x: float, y: float, turn: int) -> None:
        self.call("Input.dispatchMouseEvent", type="mouseWheel", x=x, y=y, deltaX=0, deltaY=turn)

    def touch(self, *moments: list[tuple[float, float]]) -> None:
        """Each moment has the places of all fingers."""
        self.call("Emulation.setTouchEmulationEnabled", enabled=True, maxTouchPoints=2)
        for i, fingers in enumerate(moments):
            self.call("Input.dispatchTouchEvent", type="touchMove" if i else "touchStart",
                      touchPoints=[{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(fingers)])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def prefer(self, scheme: str) -> None:
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def resize(self, width: int, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def screenshot(self) -> Any:
        return self.call("Page.captureScreenshot")["data"]

    def problems(self, url: str) -> list[Any]:
        """Exceptions, and requests for anything but the page."""
        def is_problem(event: Any) -> bool:
            if event.get("method") == "Network.requestWillBeSent":
                return bool(event["params"]["request"]["url"] != url)
            return bool(event.get("method") == "Runtime.exceptionThrown")

        return [event for event in self.events if is_problem(event)]
