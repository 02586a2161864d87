"""Article extraction: its accuracy, the markup that it keeps, and its speed.

python -m bench.studies.extraction ../shared/corpus/pages
"""

import gzip
import json
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from bench.harness.corpus import CORPUS
from bench.harness.figures import Figure, report
from leafpost.formats.html.stored import text_of
from leafpost.formats.pages.model import Page, UnreadablePageError
from leafpost.formats.pages.read import read_document

_READABILITY_URL = "http://fakehost/test/page.html"
_CAPTION = re.compile(r"<figcaption\b.*?</figcaption>", re.DOTALL)


class Case(NamedTuple):
    data: bytes
    url: str
    truth: str


class Score(NamedTuple):
    f1: float
    precision: float
    recall: float


def benchmark_cases(corpus: Path) -> list[Case]:
    """In the order of their ids. The rules were tuned on those at even positions."""
    folder = corpus / "benchmark"
    truths = json.loads((folder / "ground-truth.json").read_bytes())
    return [
        Case(_unpacked(folder / f"{name}.html.gz"), truth["url"], truth["articleBody"])
        for name, truth in sorted(truths.items())
    ]


def read(data: bytes, url: str) -> Page:
    try:
        return read_document(data, url, "text/html; charset=utf-8")
    except UnreadablePageError:
        return Page("")


def score(cases: list[Case], contents: list[str]) -> Score:
    precisions, recalls = [], []
    for case, content in zip(cases, contents, strict=True):
        truth, found = shingles(case.truth), shingles(text_of(content))
        overlap = (truth & found).total()
        if found:
            precisions.append(overlap / found.total())
        if truth:
            recalls.append(overlap / truth.total())
    precision, recall = mean(precisions), mean(recalls)
    return Score(2 * precision * recall / (precision + recall), precision, recall)


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[start : start + 4]) for start in range(max(len(words) - 3, bool(words))))


def markup_kept(corpus: Path) -> dict[str, tuple[int, int]]:
    """For each tag, how many we keep of as many as Readability.js keeps, counted page by page."""
    kept, expected = Counter[str](), Counter[str]()
    for folder in sorted((corpus / "readability").iterdir()):
        ours = read(_unpacked(folder / "source.html.gz"), _READABILITY_URL).content
        theirs = _unpacked(folder / "expected.html.gz").decode()
        for tag in ("img", "figcaption", "pre", "table"):
            count = len(re.findall(rf"<{tag}\b", theirs))
            expected[tag] += count
            kept[tag] += min(count, len(re.findall(rf"<{tag}\b", ours)))
    return {tag: (kept[tag], expected[tag]) for tag in expected}


def _unpacked(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes())


def figures(corpus: Path = CORPUS / "pages") -> Iterator[Figure]:
    if not corpus.is_dir():
        return
    cases = benchmark_cases(corpus)
    read(cases[0].data, cases[0].url)
    started = time.process_time()
    contents = [read(case.data, case.url).content for case in cases]
    seconds = time.process_time() - started
    scores = {
        "all pages": score(cases, contents),
        "tuning half": score(cases[::2], contents[::2]),
        "checking half": score(cases[1::2], contents[1::2]),
        "all, captions aside": score(cases, [_CAPTION.sub("", content) for content in contents]),
    }
    for name, (f1, precision, recall) in scores.items():
        note = f"precision {precision:.3f}, recall {recall:.3f}"
        yield Figure(
            f"extraction, {name}", f1, "F1", at_least=0.97 if name == "all pages" else None, note=note
        )
    yield Figure(
        "extraction", len(cases) / seconds, "pages a CPU second", at_least=40, note=f"{len(cases)} pages"
    )
    for tag, (kept, expected) in markup_kept(corpus).items():
        yield Figure(f"extraction, <{tag}> kept", kept, note=f"of Readability's {expected}")


if __name__ == "__main__":
    report(figures(*map(Path, sys.argv[1:])))
