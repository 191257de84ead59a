"""Python's values as the text of the command's flags, whose parser and messages the package shares."""
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Union

from ._errors import BadInput
from .results import End, Node

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Path = Union[str, "os.PathLike[str]"]
Paths = Union[Path, Iterable[Path], None]
Words = Union[str, Iterable[str], None]
# A Slurm host list or @FILE; or names, GUIDs and the nodes of results.
Set = Union[str, Iterable[object]]
Traffic = Union[Path, "ArrayLike", None]
Options = Union[Mapping[str, object], None]


def encode(value: object) -> bytes:
    """One value. A node goes by its GUID, since names need not be unique."""
    if isinstance(value, Node):
        value = f"{value.guid}:{value.port}" if isinstance(value, End) and value.port else value.guid
    text = os.fsencode(value if isinstance(value, (bytes, os.PathLike)) else str(value))
    if b"\0" in text:
        raise BadInput(f"{text!r} has a null character; remove it")
    return text


def repeated(values: object) -> list[bytes] | None:
    """For an option that may be repeated."""
    if values is None:
        return None
    if isinstance(values, Iterable) and not isinstance(values, (str, bytes)):
        return [encode(value) for value in values] or None
    return [encode(values)]


def joined(values: object) -> bytes | None:
    """For an option that takes one list with commas."""
    return None if values is None else b",".join(repeated(values) or [])


def to_keywords(options: Mapping[str, object]) -> dict[str, list[bytes]]:
    """None and False are options that were not given, and True is a flag."""
    return {key: [] if value is True else [encode(one) for one in (value if isinstance(value, list) else [value])]
            for key, value in options.items() if value is not None and value is not False}


def with_opensm(options: Mapping[str, object], opensm: Options) -> dict[str, object]:
    """Adds OpenSM's options, which go by their long flags."""
    more = {key.lstrip("-").replace("-", "_"): value for key, value in (opensm or {}).items()}
    if twice := sorted(more.keys() & options.keys()):
        raise BadInput(f"{twice[0]} is no option of OpenSM; give it as a keyword")
    return {**options, **more}


def split_traffic(traffic: Traffic) -> tuple[object, bytes]:
    """The path of a file, or else the bytes of a matrix."""
    if traffic is None or isinstance(traffic, (str, bytes, os.PathLike)):
        return traffic, b""
    import numpy
    matrix = numpy.asarray(traffic, dtype=numpy.float64)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.size == 0:
        raise BadInput(f"the traffic matrix has the shape {matrix.shape}; give a row and a column for each host")
    return None, matrix.tobytes()
