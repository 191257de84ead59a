"""Fabrics and tables: immutable, and safe to share between threads."""
from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from . import _jobs
from ._arguments import Path, Set, Words, repeated
from ._record import Result, to_html
from .results import Endpoint, Route

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

AnyResult = TypeVar("AnyResult", bound=Result)


def result_of(kind: type[AnyResult], answer: _jobs.Answer) -> AnyResult:
    return kind(answer.json, answer.ok, answer.warnings, answer.text)


class _Memory:
    """Keeps what an array looks at."""

    def __init__(self, owner: object, interface: dict[str, Any]) -> None:
        self._owner = owner
        self.__array_interface__ = interface


def _array_of(answer: _jobs.Answer) -> NDArray[Any]:
    import numpy
    assert answer.view is not None
    return numpy.asarray(_Memory(*answer.view))


def _texts(attributes: Mapping[object, object]) -> dict[str, str]:
    return {str(key): str(int(value) if isinstance(value, bool) else value)
            for key, value in attributes.items() if value is not None}


def _from_graph(attributes: Mapping[object, object], nodes: Iterable[Any], edges: Iterable[Any], name: str = "",
                directed: bool = False, hosts_per_switch: int | None = None) -> Fabric:
    graph = {"graph": _texts(attributes), "directed": directed,
             "nodes": [(str(node), _texts(values)) for node, values in nodes],
             "edges": [(str(a), str(b), _texts(values)) for a, b, values in edges]}
    data = json.dumps(graph, ensure_ascii=False).encode(errors="replace")
    return Fabric(_jobs.run("info.graph", {"hosts_per_switch": hosts_per_switch}, data=data).fabric, name)


class Fabric:
    """One subnet: its nodes, cables and LIDs. It comes from read_fabric(), generate() or from_networkx()."""

    __module__ = "ibweave"

    def __init__(self, _handle: object, _name: str) -> None:
        self._handle = _handle
        self._name = _name
        self._nodes: dict[str, tuple[Endpoint, ...]] = {}

    @staticmethod
    def from_networkx(graph: Any, hosts_per_switch: int | None = None) -> Fabric:
        """Makes a switch of each node of a NetworkX graph, and a cable of each edge.

        A node may have a number of `hosts`, or be of the `kind` "host" itself. If none does, every switch gets
        `hosts_per_switch`. An edge may have a `link` rate such as "4xHDR". Switches are named str(node).

        GUIDs and ports are numbered anew for each graph. To keep old tables fitting, remove parts with without().
        """
        return _from_graph(graph.graph, graph.nodes(data=True), graph.edges(data=True), str(graph.name),
                           graph.is_directed(), hosts_per_switch)

    def to_networkx(self, hosts: bool = True) -> Any:
        """A networkx.MultiGraph with a node for each GUID, and the attributes of `export graphml`.

        from_networkx() makes the same fabric of it again. Without `hosts` it has only the switches.
        """
        import networkx  # type: ignore[import]
        given = self._run("export.graph", switches=not hosts).json
        graph = networkx.MultiGraph(**given["graph"])
        graph.add_nodes_from(given["nodes"])
        graph.add_edges_from(given["edges"])
        return graph

    def without(self, parts: Set) -> Fabric:
        """The fabric after these nodes and NODE:PORT cables have failed. The rest keep their GUIDs, ports and LIDs."""
        return Fabric(self._run("whatif.remove", remove=repeated(parts)).fabric, self._name)

    @property
    def switches(self) -> tuple[Endpoint, ...]:
        """In order of GUID, which is that of the rows of Tables.array."""
        return self._list("switches")

    @property
    def hosts(self) -> tuple[Endpoint, ...]:
        """In order of name, which is the default order of ranks and that of a traffic matrix."""
        return self._list("hosts")

    @property
    def links(self) -> NDArray[numpy.int32]:
        """A row for each direction of each cable between switches: switch, port, far switch and far port.

        A switch is given by its index in `switches`. The rows are in the order of Tables.loads.
        """
        return _array_of(self._run("info.links"))

    def _run(self, command: str, **options: object) -> _jobs.Answer:
        return _jobs.run(command, options, [(self._name, self._handle)])

    def _list(self, key: str) -> tuple[Endpoint, ...]:
        if not self._nodes:
            self._nodes = {kind: tuple(map(Endpoint, nodes)) for kind, nodes in self._run("info.nodes").json.items()}
        return self._nodes[key]

    def __repr__(self) -> str:
        return f"<ibweave.Fabric: {self._run('info.counts').text}>"

    def _repr_html_(self) -> str:
        found = self._run("info").json
        return to_html({"Fabric": self._run("info.counts").text,
                        "Shape": [island["description"] for island in found["islands"]],
                        "Oversubscription": found["oversubscription"],
                        "Chassis": [chassis["name"] for chassis in found["chassis"]],
                        "Cables": [f"{count:,} at {rate}" for rate, count in found["speeds"].items()]})

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        graph = self._run("export.graph").json
        return _from_graph, (graph["graph"], graph["nodes"], graph["edges"], self._name)

    def __copy__(self) -> Fabric:
        return self

    def __deepcopy__(self, memo: object) -> Fabric:
        return self


class Tables:
    """The forwarding tables of a fabric, with any lanes and multicast trees. From route() or read_tables()."""

    __module__ = "ibweave"

    def __init__(self, _handle: object, _fabric: Fabric, _name: str) -> None:
        self._handle = _handle
        self._fabric = _fabric
        self._name = _name
        self._result: Route | None = None
        self._loads: NDArray[numpy.float64] | None = None

    @property
    def fabric(self) -> Fabric:
        """The fabric that they are for."""
        return self._fabric

    @property
    def array(self) -> NDArray[numpy.uint8]:
        """The tables themselves, read-only and not copied: a row for each of fabric.switches, a column for each LID.

        An entry is the port that the switch forwards by. 0 is the switch itself, and 255 means no route.
        """
        return _array_of(self._run("route.entries"))

    @property
    def loads(self) -> NDArray[numpy.float64]:
        """For each of fabric.links, the ordered pairs of hosts whose route takes it. Read-only."""
        if self._loads is None:
            self._loads = _array_of(self._run("route.loads"))
        return self._loads.view()

    @property
    def result(self) -> Route:
        """How the tables were made, and their verdict. The proof runs when this is first used."""
        if self._result is None:
            self._result = result_of(Route, self._run("route.write"))
        return self._result

    def to_dict(self) -> dict[str, Any]:
        """What `ibweave route` prints with --json."""
        return self.result.to_dict()

    def write(self, output: Path, *, no_guids: bool = False, allow_unsafe: bool = False,
              top_lid_on_switch: bool = False, assume: Words = None, threads: int | None = None) -> Route:
        """Proves the tables and writes them to a folder, as `route -o` does. Raises Refused unless they are safe."""
        answer = self._run("route.write", output=os.fspath(output), no_guids=no_guids, allow_unsafe=allow_unsafe,
                           top_lid_on_switch=top_lid_on_switch, assume=repeated(assume), threads=threads)
        return result_of(Route, answer)

    def _run(self, command: str, **options: object) -> _jobs.Answer:
        return run(command, options, self._fabric, [self])

    def __repr__(self) -> str:
        return f"<ibweave.Tables {self._name!r}: {self._fabric._run('info.counts').text}>"

    def _repr_html_(self) -> str:
        found = self.result
        return to_html({"Tables": self._name, "Fabric": self._fabric._run("info.counts").text, "Notes": found.notes,
                        "Verdict": found.verdict, "Lanes": found.lanes, "Busiest link": f"{found.max_routes:,} routes"})

    def __bool__(self) -> NoReturn:
        raise TypeError("tables are neither true nor false; ibweave.check(tables) says whether they are safe")

    def __reduce__(self) -> NoReturn:
        raise TypeError("tables cannot be pickled; use write() and read_tables()")

    def __copy__(self) -> Tables:
        return self

    def __deepcopy__(self, memo: object) -> Tables:
        return self


def handles(kind: type[Fabric] | type[Tables], items: Iterable[object]) -> list[tuple[str, object]]:
    """Each one's name and native object."""
    named = []
    for item in items:
        if not isinstance(item, (Fabric, Tables)) or not isinstance(item, kind):
            raise TypeError(f"expected ibweave.{kind.__name__}, not {type(item).__name__}")
        named.append((item._name, item._handle))
    return named


def run(command: str, options: Mapping[str, object], subject: Fabric | Tables, tables: Iterable[Tables] = (),
        data: bytes = b"", progress: _jobs.Progress | None = None) -> _jobs.Answer:
    """Runs a command on the subject's fabric."""
    given = handles(Tables, tables)
    fabric = subject.fabric if isinstance(subject, Tables) else subject
    return _jobs.run(command, options, handles(Fabric, [fabric]), given, data, progress)
