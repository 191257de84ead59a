"""Safe, balanced routing tables for any InfiniBand fabric, and a proof for anyone's tables.

    fabric = ibweave.read_fabric("fabric.topo")
    tables = ibweave.route(fabric)
    print(ibweave.score(tables).routings[0].ebb)
    tables.write("routes")

Each function is a command of `ibweave`. Its keywords are that command's flags, and its result has that command's JSON
as attributes and as to_dict(). Other threads run while it works, and Ctrl-C stops it.
"""
from . import _core, results
from ._commands import (check, compare, diagnose, diff, export, flows, generate, info, linktest_locate, linktest_plan,
                        lint, read_fabric, read_tables, report, route, score, trace, update, whatif, whatif_merge)
from ._errors import BadInput, Error, FabricWarning, Refused
from ._model import Fabric, Tables

__version__: str = _core.version

__all__ = ["BadInput", "Error", "Fabric", "FabricWarning", "Refused", "Tables", "check", "compare", "diagnose", "diff",
           "export", "flows", "generate", "info", "linktest_locate", "linktest_plan", "lint", "read_fabric",
           "read_tables", "report", "results", "route", "score", "trace", "update", "whatif", "whatif_merge"]
