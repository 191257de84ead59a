"""Python's values as the text of the command's flags, whose parser and messages the package shares."""
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Union

from ._errors import BadInput
from .results import End, Link, Node, Place

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Path = Union[str, "os.PathLike[str]"]
Paths = Union[Path, Iterable[Path], None]
Words = Union[str, Iterable[str], None]
# A Slurm host list or @FILE; or names, GUIDs and the nodes of results.
Set = Union[str, Node, Place, Link, Iterable[object]]
Traffic = Union[Path, "ArrayLike", None]
Options = Union[Mapping[str, object], None]

_OPENSM_OPTIONS = {
    "config", "lmc", "explain", "root_guid_file", "cn_guid_file", "io_guid_file", "guid_routing_order_file",
    "port_search_ordering_file", "dimn_ports_file", "hop_weights_file", "ignore_guids", "ids_guid_file",
    "port_shifting", "scatter_ports", "guid_routing_order_no_scatter", "connect_roots", "max_reverse_hops",
    "ftree_lookahead", "lash_start_vl", "qos", "ucast_cache"}


def encode(value: object) -> bytes:
    """One value. A node goes by its GUID, since names need not be unique."""
    if isinstance(value, Link):
        value = value.ends[0]
    if isinstance(value, (End, Place)) and value.port:
        value = f"{value.guid}:{value.port}"
    elif isinstance(value, (Node, Place)):
        value = value.guid or value.name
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


def ordered(values: object) -> bytes | None:
    """The same for a list whose order matters."""
    if isinstance(values, (set, frozenset)):
        raise TypeError("the order matters here, and a set has none; give a list")
    return joined(values)


def to_keywords(options: Mapping[str, object]) -> dict[str, list[bytes]]:
    """None and False are options that were not given, and True is a flag."""
    output = options.get("output")
    if output is not None and os.fspath(output) in ("-", b"-"):  # type: ignore[call-overload]
        raise BadInput("'-' is standard output only to the command; give a path, or print what the call returns")
    keywords = {}
    for key, value in options.items():
        if type(value).__name__ in ("bool", "bool_"):  # NumPy has its own
            if value:
                keywords[key] = list[bytes]()
        elif value is not None:
            keywords[key] = [encode(one) for one in (value if isinstance(value, list) else [value])]
    return keywords


def with_opensm(options: Mapping[str, object], opensm: Options) -> dict[str, object]:
    """Adds OpenSM's options, which go by their long flags."""
    more = {key.lstrip("-").replace("-", "_"): value for key, value in (opensm or {}).items()}
    if unknown := sorted(more.keys() - _OPENSM_OPTIONS):
        raise BadInput(f"{unknown[0]!r} is no option of OpenSM; give one of {', '.join(sorted(_OPENSM_OPTIONS))}")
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
