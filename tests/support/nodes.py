"""Real processes on one database. `servers.Process` is `leafpost serve`; this adds `leafpost worker`."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from tests.support.client import eventually
from tests.support.servers import LEAFPOST, Process


class WorkerProcess(Process):
    """It can be stopped or killed, and started again."""

    def start(self, **options):
        starts = messages_of(self).count("started") if self._log.exists() else 0
        with self._log.open("ab") as log:
            command = [LEAFPOST, "worker", *self._arguments]
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log, **options)

        def has_started():
            assert self.process.poll() is None, self.output
            return messages_of(self).count("started") > starts

        eventually(has_started, 60)
        return self


def log_of(node):
    lines = node.output.splitlines()
    return [json.loads(line) for line in lines if line.startswith("{") and line.endswith("}")]


def messages_of(node):
    return [line["message"] for line in log_of(node)]


@contextmanager
def together(*nodes):
    """Starts them at the same moment."""
    try:
        with ThreadPoolExecutor(len(nodes)) as threads:
            list(threads.map(lambda node: node.start(), nodes))
        yield nodes
    finally:
        started = [node.process for node in nodes if node.process]
        for process in started:
            process.terminate()
        for process in started:
            process.wait(20)
