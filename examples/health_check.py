#!/usr/bin/env python3
"""A nightly health check: health_check.py FABRIC TABLES [EARLIER_FABRIC]

If all is well it exits with 0, and prints only the warnings that the files call for. `python3 -W ignore` hides those,
so that cron sends mail only when there is something to do.
"""
import sys

import ibweave


def find_problems(capture: str, dump: str, earlier: str | None = None) -> list[str]:
    fabric = ibweave.read_fabric(capture)
    lint = ibweave.lint(fabric, against=ibweave.read_fabric(earlier) if earlier else None)
    problems = [f"{finding.severity}: {finding.message}" + (f" (and {len(finding.more)} more)" if finding.more else "")
                for finding in lint.findings if finding.severity != "note"]

    tables = ibweave.read_tables(fabric, dump)
    proof = ibweave.check(tables)
    if not proof.ok:
        return [*problems, f"the tables are {proof.verdict}; `ibweave check {capture} {dump}` says why"]
    now, fresh = ibweave.score(tables, ibweave.route(fabric)).routings
    if now.ebb < 0.9 * fresh.ebb:
        problems.append(f"the bisection bandwidth is {now.ebb:.2f}, where fresh tables would give {fresh.ebb:.2f}")
    return problems


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    try:
        sys.exit("\n".join(find_problems(*sys.argv[1:])) or None)
    except ibweave.Error as error:
        sys.exit(f"error: {error}")
