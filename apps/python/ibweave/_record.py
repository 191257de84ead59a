"""Typed, read-only views of a command's JSON."""
import copy
import html
import types
import typing
from typing import TYPE_CHECKING, Any

_ITEMS_SHOWN = 20

_known_fields: dict[type, dict[str, Any]] = {}


def _fields(kind: type) -> dict[str, Any]:
    if kind not in _known_fields:
        _known_fields[kind] = {name: hint for name, hint in typing.get_type_hints(kind).items() if name[0] != "_"}
    return _known_fields[kind]


def _typed(hint: Any, value: Any) -> Any:
    if value is None:
        return None
    if typing.get_origin(hint) in (types.UnionType, typing.Union):
        hint = typing.get_args(hint)[0]
    if typing.get_origin(hint) is list:
        return [_typed(typing.get_args(hint)[0], item) for item in value]
    is_record = typing.get_origin(hint) is None and isinstance(hint, type) and issubclass(hint, Record)
    return hint(value) if is_record else copy.copy(value)


def _brief(value: object) -> str:
    if isinstance(value, list):
        return f"[{len(value)} items]" if len(value) > 1 else f"[{', '.join(map(_brief, value))}]"
    return f"{type(value).__name__}(...)" if isinstance(value, Record) else repr(value)


def to_html(value: object) -> str:
    """Nested tables, in which all text stays text. A notebook would take what stands between two $ as TeX."""
    if isinstance(value, dict):
        return "<table>" + "".join(f"<tr><th>{to_html(key)}</th><td style='text-align:left'>{to_html(item)}</td></tr>"
                                   for key, item in value.items() if item not in (None, [], {})) + "</table>"
    if isinstance(value, list):
        more = f"<div>and {len(value) - _ITEMS_SHOWN:,} more</div>" if len(value) > _ITEMS_SHOWN else ""
        items = "".join(f"<div>{to_html(item)}</div>" for item in value[:_ITEMS_SHOWN]) + more
        is_short = len(value) == 1 or not any(isinstance(item, (dict, list)) for item in value)
        return items if is_short else f"<details><summary>{len(value):,} items</summary>{items}</details>"
    return html.escape(f"{value:.4g}" if isinstance(value, float) else str(value)).replace("$", "<span>$</span>")


class Record:
    """An object of a command's JSON, with an attribute for each key. The key `from` is `from_`."""

    _data: dict[str, Any]

    def __init__(self, data: dict[str, Any]) -> None:
        vars(self)["_data"] = data

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""
        return copy.deepcopy(self._data)

    if not TYPE_CHECKING:  # so that a misspelt attribute is an error to mypy

        def __getattr__(self, name):
            hint = None if name.startswith("_") else _fields(type(self)).get(name)
            if hint is None:
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
            absent = [] if typing.get_origin(hint) is list else None
            value = vars(self)[name] = _typed(hint, self._data.get(name.rstrip("_"), absent))
            return value

        def __setattr__(self, name, value):
            raise AttributeError(f"{type(self).__name__} is read-only")

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *_fields(type(self))})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._data == other._data

    def __hash__(self) -> int:
        return hash(repr(self._data))

    def __repr__(self) -> str:
        shown = [f"{name}={_brief(getattr(self, name))}" for name in _fields(type(self))
                 if self._data.get(name.rstrip("_")) not in (None, [])]
        return f"{type(self).__name__}({', '.join(shown)})"

    def _repr_html_(self) -> str:
        return to_html(self._data)


class Result(Record):
    """What a command has found."""

    _ok: bool
    _warnings: list[str]
    _text: str

    def __init__(self, data: dict[str, Any], ok: bool, warnings: list[str], text: str) -> None:
        super().__init__(data)
        vars(self).update(_ok=ok, _warnings=warnings, _text=text)

    @property
    def ok(self) -> bool:
        """Whether the command would exit with 0. That is also the result's truth value."""
        return self._ok

    @property
    def warnings(self) -> list[str]:
        """Those that the call gave."""
        return list(self._warnings)

    def __bool__(self) -> bool:
        return self._ok
