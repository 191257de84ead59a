from typing import Any

version: str

def start(
    command: str,
    keywords: dict[str, list[bytes]],
    fabrics: list[tuple[bytes, object]],
    tables: list[tuple[bytes, object]],
    data: bytes,
) -> object: ...
def descriptor(job: object) -> int: ...
def progress(job: object) -> tuple[str, int, int]: ...
def stop(job: object) -> None: ...
def finish(
    job: object,
) -> tuple[list[str], str, str, bytes, bool, bytes, object, object, tuple[object, dict[str, Any]] | None]: ...
