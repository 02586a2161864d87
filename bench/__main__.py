"""Times every feature through every interface, and prints one table, worst first.

It exits with 1 if an answer is wrong or a target is missed.
"""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from bench.harness.figures import report
from bench.harness.libraries import Library
from bench.harness.rows import all_rows, growth, modules_of, recording, run_rows
from bench.harness.run import Results
from bench.harness.shapes import SHAPES
from bench.harness.unreached import unreached_commands, unreached_routes
from tests.support.databases import POSTGRESQL

_STUDIES = "studies"


def options_given() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    add, everything = parser.add_argument, [*SHAPES, _STUDIES]
    add("rows", nargs="*", metavar="ROW", help="only the rows and studies with one of these in their name")
    add("--on", nargs="+", choices=everything, default=everything, help="these libraries, or the studies")
    add("--scale", type=float, default=1, help="this share of each library's feeds, saved pages and users")
    add("--no-growth", action="store_true", help="do not compare with a library a tenth the size")
    add("--postgresql", action="store_true", help="run the rows on the server at TEST_POSTGRESQL_URL")
    add("--cache", type=Path, default=Path.home() / ".cache/leafpost-bench", help="where libraries are kept")
    add("--json", type=Path, metavar="FILE", help="also write the figures there")
    add("--list", action="store_true", help="name the rows and studies, and run none")
    options = parser.parse_args()
    if options.postgresql and not POSTGRESQL:
        parser.error("--postgresql needs TEST_POSTGRESQL_URL")
    return options


def main() -> None:
    options = options_given()

    def is_chosen(name: str) -> bool:
        return any(part in name for part in options.rows or [""])

    rows = [row for row in all_rows() if is_chosen(row.name)]
    studies = {
        name: module.figures
        for module in (modules_of("bench.studies") if _STUDIES in options.on else ())
        if hasattr(module, "figures") and is_chosen(name := module.__name__.removeprefix("bench."))
    }
    if not rows and not studies:
        sys.exit("No row has such a name. --list names them.")
    if options.list:
        print(*(row.name for row in rows), *studies, sep="\n")
        return

    total = Results()
    for whole in (SHAPES[name] for name in options.on if rows and name in SHAPES):
        shape, tenth = whole.scaled(options.scale), whole.scaled(options.scale / 10)
        results = run_rows(rows, Library(shape, options.cache), options.postgresql)
        total.figures += results.figures
        total.requests |= results.requests
        total.commands |= results.commands
        growing = [row for row in rows if row.grows and not options.no_growth]
        if growing and tenth.feeds * 10 <= shape.feeds:
            total.figures += growth(
                results, run_rows(growing, Library(tenth, options.cache), options.postgresql)
            )
    for name, figures in studies.items():
        with recording(total, "", name):
            print(name, file=sys.stderr)
            total.figures.extend(figures())

    unreached = []
    if total.requests and not options.rows:
        unreached = [*unreached_routes(total.requests), *unreached_commands(total.commands)]
    if options.json:
        written = {"figures": list(map(asdict, total.figures)), "unreached": unreached}
        options.json.write_text(json.dumps(written, indent=1))
    if unreached:
        print("No row reaches:", *unreached, sep="\n  ", end="\n\n")
    report(total.figures)


if __name__ == "__main__":
    main()
