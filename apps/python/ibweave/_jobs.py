"""Runs a call on a native thread, and waits for it here, where the GIL is free and Ctrl-C is heard."""
import atexit
import json
import os
import select
import sys
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any

from . import _core
from ._arguments import encode, to_keywords
from ._errors import BadInput, Error, FabricWarning, Refused

Progress = Callable[[str, int, int], object]

_TICK_MS = 100
# Work stops at its next step, unless it is stuck at a pipe. It is then left behind.
_PATIENCE_MS = 5000

# The calls under way, each with its job once that has started.
_running: dict[object, object] = {}
_exiting = threading.Event()
_forked_during_work = threading.Event()


@dataclass(frozen=True)
class Answer:
    """Whichever of these the call makes."""

    json: Any
    ok: bool
    text: str
    fabric: object
    tables: object
    view: tuple[object, dict[str, Any]] | None
    warnings: list[str]


def run(command: str, options: Mapping[str, object], fabrics: Sequence[tuple[str, object]] = (),
        tables: Sequence[tuple[str, object]] = (), data: bytes = b"", progress: Progress | None = None) -> Answer:
    """Gives the call's warnings, and then its answer or its exception."""
    if _exiting.is_set() and threading.current_thread().daemon:
        raise SystemExit
    if _forked_during_work.is_set():
        raise Error("this process was forked while another thread was in ibweave, so a call could hang; fork at "
                    "another time, or use multiprocessing's spawn or forkserver")
    call = object()
    try:
        _running[call] = None
        job = _running[call] = _core.start(command, to_keywords(options), _named(fabrics), _named(tables), data)
        _wait(job, progress)
        messages, kind, error, text_of_json, ok, text, fabric, made, view = _core.finish(job)
    finally:
        _running.pop(call, None)
    for message in messages:
        warnings.warn(message, FabricWarning, stacklevel=_depth_of_caller())
    if kind == "stopped":  # by the interpreter's exit, and this ends a daemon thread in silence
        raise SystemExit
    if kind:
        raise {"input": BadInput, "refused": Refused, "memory": MemoryError}.get(kind, Error)(error)
    return Answer(json.loads(text_of_json), ok, text.decode(errors="replace"), fabric, made, view, messages)


def _named(handles: Sequence[tuple[str, object]]) -> list[tuple[bytes, object]]:
    return [(encode(name), handle) for name, handle in handles]


def _has_ended(job: object, milliseconds: int) -> bool:
    poll = select.poll()
    poll.register(_core.descriptor(job), select.POLLIN)
    return bool(poll.poll(milliseconds))


def _wait(job: object, progress: Progress | None) -> None:
    reported = ("", 0, 0)
    try:
        while not _has_ended(job, _TICK_MS):
            if progress is not None and (now := _core.progress(job)) != reported:
                progress(*(reported := now))
    except BaseException:
        _core.stop(job)
        if _has_ended(job, _PATIENCE_MS):
            _core.finish(job)
        raise


def _depth_of_caller() -> int:
    """The level of the first frame outside the package, for a warning."""
    depth = 1
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        depth += 1
    return depth


@atexit.register
def _stop_all() -> None:
    """The work of daemon threads must end before the libraries under it are torn down."""
    _exiting.set()
    jobs = [job for job in list(_running.values()) if job is not None]
    for job in jobs:
        _core.stop(job)
    for job in jobs:
        _has_ended(job, _PATIENCE_MS)
    _core.end_idle_threads()


def _after_fork() -> None:
    """The child has the locks of the parent's threads, but not the threads."""
    if _running:
        _forked_during_work.set()
    _running.clear()


os.register_at_fork(before=_core.end_idle_threads, after_in_child=_after_fork)
