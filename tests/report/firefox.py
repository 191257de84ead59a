"""Headless Firefox, for browse.py."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

# It picks a free port of the loopback interface, and looks up no host.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.connectivity-service.enabled": False,
               "network.captive-portal-service.enabled": False, "ui.systemUsesDarkTheme": 0}
KEYS = {"Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue006", "Escape": "\ue00c", "ArrowLeft": "\ue012",
        "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}

# Only a script of the page sees its constants, and the page forbids eval.
EVALUATE = """
const [expression, done] = arguments;
const script = document.createElement('script');
script.textContent = `
  if (!window.problems) addEventListener('error', event => problems.push(event.message));
  if (!window.problems) addEventListener('unhandledrejection', event => problems.push(String(event.reason)));
  window.problems ??= [];
  (async () => ({value: await (${expression})}))().catch(error => ({error: String(error)})).then(reply =>
    dispatchEvent(new CustomEvent('reply', {detail: JSON.stringify(reply)})));`;
window.addEventListener('reply', event => done(event.detail), {once: true});
document.documentElement.append(script);
script.remove();
"""


class Firefox:
    """Speaks Marionette, Firefox's own form of WebDriver."""

    def __init__(self, profile: str) -> None:
        lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()]
        Path(profile, "user.js").write_text("".join(lines))
        command = [shutil.which("firefox-esr") or "firefox-esr", "--headless", "--marionette", "--no-remote"]
        self.process = subprocess.Popen([*command, "--profile", profile], env={**os.environ, "HOME": profile},
                                        stdout=sys.stderr)
        port = Path(profile, "MarionetteActivePort")
        deadline = time.monotonic() + 120
        while not (port.exists() and port.read_text().strip()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError("Firefox did not start")
            time.sleep(0.05)
        self.stream = socket.create_connection(("127.0.0.1", int(port.read_text()))).makefile("rwb")
        self.receive()
        self.call("NewSession")

    def receive(self) -> Any:
        length = b""
        while (byte := self.stream.read(1)) != b":":
            if not byte:
                raise RuntimeError("Firefox has ended")
            length += byte
        return json.loads(self.stream.read(int(length)))

    def call(self, command: str, **parameters: Any) -> Any:
        request = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%b" % (len(request), request))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise RuntimeError(f"{command}: {error['message']}")
        return result

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()

    def navigate(self, url: str) -> None:
        self.call("Navigate", url=url)

    def value(self, expression: str) -> Any:
        reply = json.loads(self.call("ExecuteAsyncScript", script=EVALUATE, args=[expression])["value"])
        if "error" in reply:
            raise RuntimeError(f"{expression}: {reply['error']}")
        return reply.get("value")

    def act(self, device: str, *actions: dict[str, Any]) -> None:
        self.call("PerformActions", actions=[{"type": device, "id": device, "actions": actions}])

    def insert(self, text: str) -> None:
        self.act("key", *({"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")))

    def press(self, key: str) -> None:
        self.insert(KEYS.get(key, key))

    def move(self, x: float, y: float) -> None:
        self.act("pointer", {"type": "pointerMove", "x": round(x), "y": round(y)})

    def drag(self, x: float, y: float, across: float) -> None:
        self.move(x, y)
        self.act("pointer", {"type": "pointerDown", "button": 0},
                 {"type": "pointerMove", "x": round(x + across), "y": round(y)}, {"type": "pointerUp", "button": 0})

    def wheel(self, x: float, y: float, turn: int) -> None:
        self.act("wheel", {"type": "scroll", "x": round(x), "y": round(y), "deltaX": 0, "deltaY": turn})

    def resize(self, width: int, height: int) -> None:
        self.call("SetWindowRect", width=width, height=height)

    def screenshot(self) -> Any:
        return self.call("TakeScreenshot", full=False)["value"]

    def problems(self, _url: str) -> Any:
        return self.value("problems")
