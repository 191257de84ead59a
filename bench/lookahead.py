#!/usr/bin/env python3
"""Scores our ftree engine without and with --ftree-lookahead, given a root file of the top switches."""

import harness

TREES = ["--down 12,36 --up 18", "--down 6,8,16 --up 8,8", "--radix 16 --levels 3", "--radix 36 --fail-cables 3%",
         "--radix 16 --levels 3 --fail-cables 4% --fail-switches 2"]


def main() -> None:
    harness.print_header("`gen tree`", "`ebb`", "`max_routes`", "Worst shift")
    for tree in TREES:
        with harness.scratch() as folder:
            fabric = folder / "fabric"
            harness.run_ibweave(["gen", "tree", *tree.split(), "-o", fabric])
            scores = []
            for flags in ("", "--ftree-lookahead"):
                harness.run_ibweave(["route", fabric, "-R", "ftree", "-a", harness.write_roots(fabric, folder), "-o",
                                     folder / "tables", *flags.split()])
                scores += harness.run_ibweave(["score", fabric, folder / "tables", "--own-order",
                                               "--json"]).json["routings"]
            harness.print_row(f"`{tree}`", " to ".join(f"{score['ebb']:.3f}" for score in scores),
                              " to ".join(f"{score['max_routes']:,}" for score in scores),
                              " to ".join(str(score["shift"]["worst"]) for score in scores))


if __name__ == "__main__":
    main()
