"""One run of `leafpost`, measured."""

import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from bench.harness.usage import sampling_memory
from tests.support.servers import LEAFPOST


class Ran(NamedTuple):
    output: str
    seconds: float
    megabytes: list[float]


def leafpost(environment: dict[str, str], *arguments: str | Path, stdin: str = "") -> Ran:
    """It must succeed."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    started = time.perf_counter()
    with (
        subprocess.Popen([LEAFPOST, *arguments], env=environment, text=True, **pipes) as process,
        sampling_memory(process.pid) as samples,
    ):
        output = process.communicate(stdin)[0]
        seconds = time.perf_counter() - started
    assert process.returncode == 0, output
    return Ran(output, seconds, samples)
