"""The name, labels and meaning of every metric."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import accumulate

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric

from leafpost.features.admin.health import InstanceHealth
from leafpost.features.admin.measures import Measures
from leafpost.infra.meter import LATENCY_BUCKETS


class _Collected:
    def __init__(self, metrics: Iterable[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> Iterable[Metric]:
        return self._metrics


def of(health: InstanceHealth, measures: Measures) -> bytes:
    return generate_latest(_Collected([_database_up(True), *_measured(measures), *_observed(health)]))


def without_database() -> bytes:
    return generate_latest(_Collected([_database_up(False)]))


def _database_up(is_up: bool) -> Metric:
    return _gauge("database_up", "Whether the database answers.", is_up)


def _measured(measures: Measures) -> Iterator[Metric]:
    yield _counter("http_requests", "Requests answered.", "api status", measures["requests"])
    latency = HistogramMetricFamily(
        "leafpost_http_request_duration_seconds", "Time until an answer begins.", labels=["api"]
    )
    for api, seconds in measures["latency_sum"].items():
        counts = accumulate(measures["latency"].get(f"{api} {bucket}", 0) for bucket in LATENCY_BUCKETS)
        latency.add_metric([api], list(zip(LATENCY_BUCKETS, counts, strict=True)), seconds)
    yield latency
    checks = dict.fromkeys(("changed", "unchanged", "failed"), 0.0) | measures["feed_checks"]
    yield _counter("feed_checks", "Checks of feeds.", "outcome", checks)
    yield _gauges("users", "Accounts, at a worker's last count.", "status", measures["users"])
    yield _gauges("feeds", "Stored feeds, at a worker's last count.", "", measures["feeds"])


def _observed(health: InstanceHealth) -> Iterator[Metric]:
    def age(since: datetime | None) -> float:
        return (health.checked_at - since).total_seconds() if since else 0

    about = {f"{health.version} {health.database}": 1}
    yield _gauges("info", "The answering process's version, and its database.", "version database", about)
    yield _gauge("database_size_bytes", "The database's size.", health.database_bytes)
    roles = {
        "server": sum(process.is_server for process in health.processes),
        "worker": sum(process.is_worker for process in health.processes),
    }
    yield _gauges("processes", "Running processes. One may have both roles.", "role", roles)

    polling = health.polling
    yield _gauge("feeds_due", "Feeds that wait to be checked, up to 100,000.", polling.due)
    yield _gauge("polling_delay_seconds", "How long the first of them has waited.", age(polling.due_since))
    failing = sum(group.count for group in polling.failing)
    yield _gauge("feeds_failing", "Followed feeds whose last check failed.", failing)

    waiting: dict[str, float] = {queue.name: queue.waiting for queue in health.queues}
    oldest: dict[str, float] = {queue.name: age(queue.oldest_at) for queue in health.queues}
    failed: dict[str, float] = {queue.name: queue.failed for queue in health.queues}
    yield _gauges("queue_waiting", "Work that waits or is under way.", "queue", waiting)
    yield _gauges("queue_oldest_age_seconds", "How long the oldest has waited.", "queue", oldest)
    yield _gauges("queue_failed", "Work given up in the last day.", "queue", failed)

    if health.nats:
        yield _gauge("nats_up", "Whether NATS works for every process.", "nats_away" not in health.concerns)
    if health.nats_waiting is not None:
        yield _gauge("nats_events_waiting", "Events that JetStream has yet to get.", health.nats_waiting)
    if health.valkey:
        yield _gauge("valkey_up", "Whether every process reaches Valkey.", health.valkey.is_connected)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return _gauges(name, meaning, "", {"": value})


def _gauges(name: str, meaning: str, labels: str, values: Mapping[str, float]) -> Metric:
    return _filled(GaugeMetricFamily(f"leafpost_{name}", meaning, labels=labels.split()), values)


def _counter(name: str, meaning: str, labels: str, values: Mapping[str, float]) -> Metric:
    return _filled(CounterMetricFamily(f"leafpost_{name}", meaning, labels=labels.split()), values)


def _filled(family: GaugeMetricFamily | CounterMetricFamily, values: Mapping[str, float]) -> Metric:
    for labels, value in values.items():
        family.add_metric(labels.split(), value)
    return family
