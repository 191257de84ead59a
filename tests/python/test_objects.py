"""Arrays, graphs, notebooks, threads and Ctrl-C, and calls that must not end the interpreter."""
import concurrent.futures
import copy
import gc
import inspect
import os
import pickle
import random
import shutil
import subprocess
import sys
from pathlib import Path

import networkx
import numpy
import pytest

import ibweave
from conftest import SOURCE, command, printed_json, python


def test_the_released_names_are_there():
    assert set(ibweave.__all__) == {
        "BadInput", "Error", "Fabric", "FabricWarning", "Refused", "Tables", "check", "compare", "diagnose", "diff",
        "export", "flows", "generate", "info", "linktest_locate", "linktest_plan", "lint", "read_fabric", "read_tables",
        "report", "results", "route", "score", "trace", "update", "whatif", "whatif_merge"}
    assert all(getattr(ibweave, name).__doc__ for name in ibweave.__all__)


def test_the_array_is_the_tables_themselves_and_outlives_them():
    tables = ibweave.route(ibweave.generate("tree", radix=8))
    fabric, array = tables.fabric, tables.array
    assert array.shape == (12, 45) and array.dtype == numpy.uint8
    assert numpy.shares_memory(array, tables.array) and numpy.shares_memory(tables.loads, tables.loads)
    rows = {switch.guid: row for row, switch in enumerate(fabric.switches)}
    path = ibweave.trace(tables, fabric.hosts[0], fabric.hosts[-1]).paths[0]
    with pytest.raises(ValueError):
        array.setflags(write=True)
    del tables
    gc.collect()
    for hop in path.links[1:]:
        assert array[rows[hop.ends[0].guid], path.to.lid] == hop.ends[0].port
    assert (array[:, 0] == 255).all()


def test_loads_are_those_of_walking_the_array():
    fabric = ibweave.generate("random", 12, hosts=2, degree=3)
    tables = ibweave.route(fabric)
    array, links = tables.array, {(a, port): (index, b) for index, (a, port, b, _) in enumerate(fabric.links)}
    walked = numpy.zeros(len(links))
    for source in fabric.hosts:
        for target in fabric.hosts:
            at = source.switch
            while at != target.switch:
                index, at = links[at, array[at, target.lid]]
                walked[index] += 1
    assert (tables.loads == walked).all() and walked.max() == ibweave.score(tables).routings[0].max_routes


def test_a_graph_is_the_same_fabric_in_memory_and_in_files():
    graph = networkx.petersen_graph()
    networkx.write_edgelist(graph, "edges")
    networkx.write_graphml(graph, "graphml")
    expected = ibweave.export("graphml", ibweave.Fabric.from_networkx(graph, hosts_per_switch=4))
    assert command("export graphml graphml --hosts-per-switch 4").stdout == expected
    assert ibweave.export("graphml", ibweave.Fabric.from_networkx(graph.to_directed(), 4)) == expected
    assert printed_json("info edges --hosts-per-switch 4") == printed_json("info graphml --hosts-per-switch 4")
    grid = ibweave.Fabric.from_networkx(networkx.grid_2d_graph(5, 5, periodic=True), 1)
    assert ibweave.info(grid.without([(0, 0)])).switches == 24


def test_a_fabric_comes_back_whole_from_networkx_and_from_pickle():
    fabric = ibweave.generate("director", leaves=4, radix=8, hosts=4, shuffle_ports=True, lmc=1)
    graph = fabric.to_networkx()
    turned = networkx.MultiGraph(**graph.graph)
    turned.add_nodes_from(reversed(list(graph.nodes(data=True))))
    turned.add_edges_from(graph.edges(data=True))
    ibweave.export("graphml", fabric, "graphml")
    for again in (ibweave.Fabric.from_networkx(networkx.convert_node_labels_to_integers(turned)),
                  ibweave.Fabric.from_networkx(networkx.read_graphml("graphml")), pickle.loads(pickle.dumps(fabric))):
        assert ibweave.export("graphml", again) == Path("graphml").read_text()
    assert len(fabric.to_networkx(hosts=False)) == len(fabric.switches)
    found = ibweave.info(fabric)
    assert pickle.loads(pickle.dumps(found)) == copy.deepcopy(found) == found


def test_a_traffic_matrix_means_what_a_file_does():
    fabric = ibweave.generate("tree", down=[4, 4], up=2)
    matrix = numpy.zeros((16, 16))
    matrix[:4, 4:8] = 2.5
    Path("traffic").write_text("node0000[0-3] node0000[4-7] 2.5\n")
    tables = ibweave.route(fabric, traffic=matrix)
    assert ibweave.score(tables, traffic=matrix) == ibweave.score(tables, traffic="traffic")
    for wrong in (matrix[1:], matrix[1:, 1:], -matrix, matrix * numpy.nan, 0 * matrix):
        with pytest.raises(ibweave.BadInput):
            ibweave.score(tables, traffic=wrong)


def test_tables_are_repaired_and_updated_across_states_of_a_fabric():
    whole = ibweave.generate("tree", radix=8)
    old = ibweave.route(whole)
    new = ibweave.route(whole.without(["spine0", "leaf1:7"]), old=old)
    assert ibweave.check(new, all=True) and new.result.changed > 0 and ibweave.update(old, new).hitless
    assert ibweave.update(new, ibweave.route(whole, old=new)).hitless
    partial = ibweave.read_tables(ibweave.read_fabric("files/tree.topo"), "files/partial.dump")
    assert ibweave.diff(partial, ibweave.route(partial.fabric.without("leaf3"))).unknown_entries > 0


def test_tables_keep_their_multicast_on_another_reading_and_fit_no_other_fabric():
    ring = ibweave.generate("torus", 5, output="ring")
    ibweave.route(ring).write("tables")
    flooded = "".join(f"Switch {switch.guid}\n0xC000 : 0x001 0x002 0x003\n" for switch in ring.switches)
    Path("tables/opensm.mcfdbs").write_text(flooded)
    looping = ibweave.read_tables(ring, "tables")
    assert ibweave.report(ibweave.read_fabric("ring"), looping).routings[0].verdict == "unsafe"
    with pytest.raises(ibweave.BadInput, match="none of these switches"):
        ibweave.update(looping, ibweave.route(ibweave.Fabric.from_networkx(networkx.cycle_graph(5), 1)), "stages")
    before, after = (ibweave.Fabric.from_networkx(networkx.cycle_graph(nodes), 1) for nodes in ("abcd", "bcd"))
    with pytest.warns(ibweave.FabricWarning, match="made up"):
        ibweave.route(after, old=ibweave.route(before))


def test_a_fabric_gets_its_own_counters_or_a_warning():
    shutil.copy("cases/counters/ibdiagnet2.db_csv", "db")
    fabric = ibweave.read_fabric("db")
    assert ibweave.lint(fabric).totals.cases["link_errors"] == 3
    assert "counters are not read" in ibweave.lint(pickle.loads(pickle.dumps(fabric))).warnings[0]
    os.utime("db", (0, 0))
    assert "counters are not read" in ibweave.lint(fabric).warnings[0]


def test_arguments_that_would_be_misread_are_refused():
    tables = ibweave.route(ibweave.generate("tree", radix=4, fail_cables=1), name="mine")
    for call in (lambda: bool(tables), lambda: tables.write(False), lambda: ibweave.score(tables, order={"node00000"})):
        with pytest.raises(TypeError):
            call()
    for call in (lambda: ibweave.route(tables.fabric, opensm={"output": "x"}), lambda: ibweave.compare([]),
                 lambda: ibweave.export("dot", tables, "-"), lambda: ibweave.score(tables, hosts=[])):
        with pytest.raises(ibweave.BadInput):
            call()
    found = ibweave.score(tables).routings[0]
    assert found.name == "mine" and ibweave.check(tables, all=numpy.True_)
    assert ibweave.info(tables.fabric.without(found.busiest_links[0])).switch_cables == 6


def test_shards_merge_from_results():
    tables = ibweave.route(ibweave.generate("tree", radix=4))
    shards = [ibweave.whatif(tables, each="cable", shard=f"{index}/2") for index in (1, 2)]
    assert ibweave.whatif_merge(shards) == ibweave.whatif(tables, each="cable")


def test_a_notebook_gets_names_as_text():
    fabric = ibweave.Fabric.from_networkx(networkx.Graph([("<b>a\"", "$b$</iframe>")]), 1)
    tables = ibweave.route(fabric)
    for shown in (fabric, tables, ibweave.trace(tables, *fabric.hosts), ibweave.report(tables)):
        text = shown._repr_html_()
        assert "<b>" not in text and text.count("</iframe>") == text.startswith("<iframe")
    assert "2 switches" in fabric._repr_html_() and "safe" in tables._repr_html_()


def test_threads_share_objects_and_get_the_same_tables():
    fabric = ibweave.generate("random", 40, hosts=2)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        arrays = list(pool.map(lambda threads: ibweave.route(fabric, threads=threads).array, [1, 2, 3, 4] * 2))
    assert all((array == arrays[0]).all() for array in arrays)


# Hours of work, so the tests below end only if it is stopped.
ENDLESS = """
import ibweave, os, signal, threading
tables = ibweave.route(ibweave.generate("tree", radix=24, levels=3))
def endless(progress): ibweave.whatif(tables, random=True, trials=1000, up_to="30%", effort="best", progress=progress)
"""


def test_other_threads_run_during_work_and_ctrl_c_stops_it():
    outcome = python(ENDLESS + """
working = threading.Event()
threading.Thread(target=lambda: working.wait() and os.kill(os.getpid(), signal.SIGINT)).start()
try:
    endless(lambda *step: working.set())
except KeyboardInterrupt:
    print(ibweave.check(tables).verdict)
""")
    assert (outcome.returncode, outcome.stdout) == (0, "safe\n"), outcome.stderr


def test_the_interpreter_may_exit_or_fork_while_a_thread_works():
    outcome = python(ENDLESS + """
def fork():
    if os.fork() == 0:
        try:
            os._exit(0 if ibweave.check(ibweave.route(ibweave.generate("torus", "5x5"))) else 1)
        except ibweave.Error:
            os._exit(2)
    return os.waitstatus_to_exitcode(os.wait()[1])
idle = fork()
working = threading.Event()
threading.Thread(target=endless, args=[lambda *step: working.set()], daemon=True).start()
working.wait()
print(idle, fork())
""")
    assert (outcome.returncode, outcome.stdout, outcome.stderr) == (0, "0 2\n", "")


def test_an_exception_from_progress_stops_the_work():
    with pytest.raises(ZeroDivisionError):
        ibweave.whatif(ibweave.generate("tree", radix=24, levels=3), random=True, trials=1000, up_to="30%",
                       progress=lambda *step: 1 / 0)


def test_any_arguments_give_a_result_or_an_exception():
    lone = networkx.MultiGraph([(0, 0), (1, 2)])
    pair = networkx.path_graph(2)
    networkx.set_node_attributes(pair, "host", "kind")
    fabrics = [ibweave.Fabric.from_networkx(lone, 0), ibweave.Fabric.from_networkx(lone, 1),
               ibweave.Fabric.from_networkx(pair),
               ibweave.generate("tree", radix=4, lmc=1), ibweave.generate("mesh", 2).without("sw*"),
               *map(ibweave.read_fabric,
                    ["cases/xdr-planes/shared-lid.topo", "cases/adaptive/ibdiagnet2.db_csv", "files/tree.topo"])]
    tables = [*map(ibweave.route, fabrics), ibweave.read_tables(fabrics[-1], "files/partial.dump"),
              ibweave.read_tables(fabrics[-2], "cases/adaptive/safe.far")]
    odd = [None, True, 0, 1, 2, -1, 2**70, "", "node*", "node00000", "node00001", "cable", "switch", "all", "loads",
           "paths", "static", "\0",
           "\udcff", b"\xff", [], [[1]], {}, object(), ibweave.Fabric(None, ""),
           ibweave.Tables(fabrics[0]._handle, fabrics[0], "")]
    functions = [one for one in map(vars(ibweave).get, ibweave.__all__) if inspect.isfunction(one)]
    chance = random.Random(1)
    answered = 0
    for _ in range(4000):
        function = chance.choice(functions)
        arguments = {}
        for name, parameter in inspect.signature(function).parameters.items():
            hint = str(parameter.annotation)
            fitting = (fabrics if "Fabric" in hint else []) + (tables if "Tables" in hint else [])
            if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL) and (
                    parameter.default is parameter.empty or chance.random() < (0.5 if fitting else 0.08)):
                arguments[name] = chance.choice(fitting if fitting and chance.random() < 0.95 else odd)
        try:
            answered += bool(repr(function(**arguments)))
        except (ibweave.BadInput, ibweave.Refused, TypeError, ValueError, AttributeError):
            pass
    assert answered > 400
    assert [one.array.shape[0] for one in tables] == [len(one.fabric.switches) for one in tables]


def test_the_examples_run_and_mypy_holds_them_to_the_stubs():
    def example(name, *arguments):
        return subprocess.run([sys.executable, SOURCE / "examples" / name, *arguments], capture_output=True, text=True)

    ibweave.route(ibweave.generate("tree", radix=8, output="whole")).write("routes")
    ibweave.generate("tree", radix=8, fail_cables=1, output="cut")
    well, ill = example("health_check.py", "whole", "routes"), example("health_check.py", "cut", "routes", "whole")
    assert (well.returncode, well.stdout + well.stderr) == (0, "")
    assert ill.returncode == 1 and "warning: " in ill.stderr and "the tables are unsafe" in ill.stderr
    assert example("failure_study.py", "plot.png").stdout.count("ebb falls") == 2
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")

    Path("wrong.py").write_text("import ibweave\nibweave.check(ibweave.route(ibweave.read_fabric('f'))).verdikt\n")
    typed = subprocess.run([sys.executable, "-m", "mypy", "--strict", "wrong.py", *SOURCE.glob("examples/*.py")],
                           capture_output=True, text=True)
    assert '"Check" has no attribute "verdikt"' in typed.stdout and "Found 1 error" in typed.stdout, typed.stdout
