#!/usr/bin/env python3
"""Reproduces every table of docs/benchmarks.md, beside the real OpenSM and ibdmchk. Run scripts/test first."""

import argparse
import subprocess
import sys
from pathlib import Path

# The runs of each section. A word with SITE in it is left out unless --site is given.
SECTIONS = {
    "quality": ["quality.py", "quality.py SITE:sssp", "lookahead.py"],
    "routing": ["route.py trees general directors SITE:auto:dfsssp classic"],
    "python": ["python.py tree3-11664"],
    "floor": ["floor.py tree3-11664 tree3-43904 SITE"],
    "repair": ["repair.py quality", "repair.py stages", "repair.py speed", "repair.py life", "repair.py soak"],
    "whatif": ["whatif.py tree3-1024:ftree SITE:dfsssp"],
    "check": ["check.py tree3-3456:ftree"],
    "adaptive": ["adaptive.py check tree3-11664",
                 "adaptive.py score tree2-648 tree3-1024 tree3-1024-cut directors-1230-loose SITE"],
    "text": ["text.py tree3-11664"],
    "lint": ["lint.py tree3-43904"],
    "linktest": ["linktest.py stages", "linktest.py speed tree3-3456", "linktest.py locate"],
    "scaling": ["scaling.py"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"by default all: {', '.join(SECTIONS)}")
    parser.add_argument("--site", metavar="FILE", help="a real fabric, for the rows that the docs give for Selene")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    failed = False
    for section in options.sections or SECTIONS:
        for run in SECTIONS[section]:
            script, *words = [word.replace("SITE", options.site or "") for word in run.split()
                              if options.site or "SITE" not in word]
            print(f"\n## {section}: bench/{script} {' '.join(words)}\n", flush=True)
            failed |= subprocess.run([sys.executable, Path(__file__).with_name(script), *words]).returncode != 0
    sys.exit(failed)


if __name__ == "__main__":
    main()
