#!/usr/bin/env python3
"""Open a page in a headless browser and act on it as a user would.

usage: browse.py chromium|firefox-esr URL < STEPS

STEPS is a JSON list of [verb, argument...], with the verbs of class Page. A `place` is an expression for a point within
an element. Prints a JSON object: `results`, one for each step, and `problems`, which lists the page's exceptions and,
in Chromium, its requests for anything but itself.
"""

import base64
import json
import sys
import tempfile
import time
from typing import Any

from chromium import Chromium
from firefox import Firefox

NEAR_THE_CORNER = "{x: 5, y: 5}"


class Page:
    def __init__(self, browser: Any, url: str) -> None:
        self.browser = browser
        self.resize(1280, 900)
        self.load(url)

    def load(self, url: str) -> None:
        self.browser.navigate("about:blank")
        self.wait("location.protocol === 'about:'")
        self.browser.navigate(url)
        self.wait("location.protocol === 'file:' && document.readyState === 'complete'")
        self.rest()

    def reload(self) -> None:
        self.load(self.value("location.href"))

    def follow(self, fragment: str) -> None:
        """Opens another address of this page in the same tab."""
        self.browser.navigate(self.value("location.href").split("#")[0] + fragment)
        self.rest()

    def value(self, expression: str) -> Any:
        return self.browser.value(expression)

    def wait(self, condition: str) -> None:
        deadline = time.monotonic() + 60
        while not self.value(f"Boolean({condition})"):
            if time.monotonic() > deadline:
                raise RuntimeError(f"never true: {condition}")
            time.sleep(0.02)

    def rest(self) -> None:
        """Until the drawing has stopped moving."""
        self.value("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done())))")
        self.wait("!byId('stage').__transition && !byId('drawing').style.transform")

    def text(self, selector: str) -> Any:
        return self.value(f"document.querySelector({json.dumps(selector)}).innerText")

    def type(self, selector: str, text: str) -> None:
        self.value(f"(field => (field.focus(), field.select()))(document.querySelector({json.dumps(selector)}))")
        self.browser.insert(text)
        self.rest()

    def press(self, *keys: str) -> None:
        for key in keys:
            self.browser.press(key)
            self.rest()

    def tab_to(self, selector: str) -> None:
        for _ in range(200):
            if self.value(f"document.activeElement.matches({json.dumps(selector)})"):
                return
            self.browser.press("Tab")
        raise RuntimeError(f"the Tab key does not reach {selector}")

    def choose(self, selector: str, index: int) -> None:
        self.value(f"void Object.assign(document.querySelector({json.dumps(selector)}), {{selectedIndex: {index}}})"
                   ".dispatchEvent(new Event('input', {bubbles: true}))")
        self.rest()

    def locate(self, selector: str, place: str) -> Any:
        element = f"document.querySelector({json.dumps(selector)})"
        self.value(f"void {element}.scrollIntoView({{block: 'nearest'}})")
        return self.value(f"((box, at) => [box.x + at.x, box.y + at.y])({element}.getBoundingClientRect(), {place})")

    def point(self, selector: str, place: str = NEAR_THE_CORNER) -> None:
        self.browser.move(*self.locate(selector, place))
        self.rest()

    def click(self, selector: str, place: str = NEAR_THE_CORNER) -> None:
        self.drag(selector, place, 0)

    def drag(self, selector: str, place: str, across: int) -> None:
        self.browser.drag(*self.locate(selector, place), across)
        self.rest()

    def wheel(self, selector: str, place: str, turn: int) -> None:
        self.browser.wheel(*self.locate(selector, place), turn)
        self.rest()

    def tap(self, selector: str, place: str = NEAR_THE_CORNER) -> None:
        """Like the next two, only in Chromium."""
        self.browser.touch([self.locate(selector, place)])
        self.rest()

    def pinch(self, selector: str, place: str) -> None:
        x, y = self.locate(selector, place)
        self.browser.touch(*([(x - gap, y), (x + gap, y)] for gap in (20, 50, 80)))
        self.rest()

    def prefer(self, scheme: str) -> None:
        self.browser.prefer(scheme)
        self.rest()

    def resize(self, width: int, height: int) -> None:
        self.browser.resize(width, height)

    def screenshot(self, path: str) -> None:
        self.rest()
        with open(path, "wb") as picture:
            picture.write(base64.b64decode(self.browser.screenshot()))


def main(name: str, url: str) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser: Any = Chromium(profile) if name == "chromium" else Firefox(profile)
        try:
            page = Page(browser, url)
            results = [getattr(page, verb)(*arguments) for verb, *arguments in json.load(sys.stdin)]
            problems = browser.problems(url.split("#")[0])
        finally:
            browser.close()
    json.dump({"results": results, "problems": problems}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
