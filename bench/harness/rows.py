"""Finding the rows, and running them on a library."""

import importlib
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from types import ModuleType

from bench.harness.figures import Figure
from bench.harness.libraries import Library
from bench.harness.run import Results, Run


@dataclass(frozen=True)
class Row:
    measure: Callable[[Run], None]
    spoils: bool
    grows: bool

    @property
    def name(self) -> str:
        return f"{self.measure.__module__.rpartition('.')[2]}.{self.measure.__name__}"


def row(*, spoils: bool = False, grows: bool = False) -> Callable[[Callable[[Run], None]], Row]:
    """One that `spoils` the library gets a copy to itself. One that `grows` also runs on a tenth of it."""
    return lambda measure: Row(measure, spoils, grows)


def modules_of(package: str) -> list[ModuleType]:
    found = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return [importlib.import_module(f"{package}.{module.name}") for module in found]


def all_rows() -> list[Row]:
    return [
        each for module in modules_of("bench.rows") for each in vars(module).values() if type(each) is Row
    ]


def run_rows(rows: list[Row], library: Library, on_postgresql: bool) -> Results:
    results, sharing = Results(), [each for each in rows if not each.spoils]
    with library.on_postgresql() if on_postgresql else nullcontext():
        for group in filter(None, [sharing, *([each] for each in rows if each.spoils)]):
            with (
                recording(results, library.shape.name, f"a copy for {group[0].name}"),
                library.running_copy() as copy,
                closing(Run(*copy, library.shape, results)) as run,
            ):
                for each in group:
                    with recording(results, library.shape.name, each.name):
                        print(library.shape.name, each.name, file=sys.stderr)
                        run.server.await_quiet()
                        each.measure(run)
    return results


@contextmanager
def recording(results: Results, library: str, name: str) -> Iterator[None]:
    """Names the figures that are added meanwhile. A failure becomes one, and the other rows go on."""
    added = (results.figures, len(results.figures)), (results.growing, len(results.growing))
    try:
        yield
    except Exception as error:
        traceback.print_exc(limit=-3)
        results.figures.append(Figure(name, None, note=repr(error)[:160]))
    for figures, start in added:
        for figure in figures[start:]:
            figure.library, figure.row = library, figure.row or name
    for figure in results.figures[added[0][1] :]:
        if figure.badness > 1 and figure.row == name:  # A whole run takes too long to wait for its table.
            print("", *figure.cells(), sep="  ", file=sys.stderr)


def growth(whole: Results, tenth: Results) -> Iterator[Figure]:
    smaller = {figure.name: figure.value for figure in tenth.growing}
    for figure in whole.growing:
        if before := smaller.get(figure.name):
            note = f"from {before:.3g} to {figure.value:.3g} {figure.unit}"
            name = f"{figure.name}: ten times the data"
            yield replace(figure, name=name, value=figure.value / before, unit="×", note=note)
    yield from (figure for figure in tenth.figures if figure.value is None)
