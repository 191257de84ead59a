#!/usr/bin/env python3
"""Open a page in headless Chromium and act on it as a user would.

usage: browse.py URL < STEPS

STEPS is a JSON list of [verb, argument...], with the verbs of class Page. Prints a JSON object: `results`, one for each
step, and `problems`, which lists the page's exceptions, dialogs and requests for anything but itself.
"""

import base64
import fcntl
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from typing import Any

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--hide-scrollbars",
         "--remote-debugging-pipe"]


class Browser:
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


class Page:
    def __init__(self, browser: Browser, url: str) -> None:
        self.browser = browser
        for domain in ("Page", "Runtime", "Network"):
            browser.call(f"{domain}.enable")
        self.resize(1280, 900)
        browser.call("Page.navigate", url=url)
        self.wait("location.protocol === 'file:' && document.readyState === 'complete'")

    def value(self, expression: str) -> Any:
        reply = self.browser.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{expression}: {reply['exceptionDetails']}")
        return reply["result"].get("value")

    def wait(self, condition: str) -> None:
        deadline = time.monotonic() + 60
        while not self.value(f"Boolean({condition})"):
            if time.monotonic() > deadline:
                raise RuntimeError(f"never true: {condition}")
            time.sleep(0.02)

    def text(self, selector: str) -> Any:
        return self.value(f"document.querySelector({json.dumps(selector)}).innerText")

    def type(self, selector: str, text: str) -> None:
        self.value(f"(field => (field.focus(), field.select()))(document.querySelector({json.dumps(selector)}))")
        self.browser.call("Input.insertText", text=text)

    def choose(self, selector: str, index: int) -> None:
        self.value(f"Object.assign(document.querySelector({json.dumps(selector)}), {{selectedIndex: {index}}})"
                   ".dispatchEvent(new Event('input'))")

    def click(self, selector: str, place: str = "{x: 5, y: 5}") -> None:
        """`place` is an expression for a point within the element."""
        element = f"document.querySelector({json.dumps(selector)})"
        self.value(f"{element}.scrollIntoView({{block: 'nearest'}})")
        x, y = self.value(f"((box, at) => [box.x + at.x, box.y + at.y])({element}.getBoundingClientRect(), {place})")
        for kind in ("mousePressed", "mouseReleased"):
            self.browser.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def resize(self, width: int, height: int) -> None:
        self.browser.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1,
                          mobile=False)

    def screenshot(self, path: str) -> None:
        self.value("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        with open(path, "wb") as picture:
            picture.write(base64.b64decode(self.browser.call("Page.captureScreenshot")["data"]))


def is_problem(event: Any, url: str) -> bool:
    if event.get("method") == "Network.requestWillBeSent":
        return bool(event["params"]["request"]["url"] != url.split("#")[0])
    return bool(event.get("method") == "Runtime.exceptionThrown")


def main(url: str) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            page = Page(browser, url)
            results = [getattr(page, verb)(*arguments) for verb, *arguments in json.load(sys.stdin)]
        finally:
            browser.close()
    problems = [event for event in browser.events if is_problem(event, url)]
    json.dump({"results": results, "problems": problems}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
