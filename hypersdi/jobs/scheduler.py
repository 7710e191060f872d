"""Runs the jobs under DBOS, and the few loops that must go on when its queues are stuck."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress

from dbos import DBOS, DBOSPortableJSONSerializer

from hypersdi.errors import StoreError, describe
from hypersdi.jobs import heartbeats
from hypersdi.jobs.catalog import JOBS
from hypersdi.jobs.clock import repair_future_times
from hypersdi.jobs.dispatcher import Dispatcher
from hypersdi.jobs.job import Job
from hypersdi.jobs.queues import JobQueue
from hypersdi.jobs.readiness import report_stalls
from hypersdi.jobs.recovery import Reaper, drop_finished_runs, drop_other_versions
from hypersdi.jobs.worker import Worker
from hypersdi.store.changes import ChangeDetector
from hypersdi.store.database import connect_jobs
from hypersdi.store.postgresql import launching_alone
from hypersdi.store.transactions import background_transaction

# Runs of another version are never picked up, so this changes only with the jobs' arguments.
_JOBS_VERSION = "3"
_RETRY_SECONDS = 5
_SHUTDOWN_SECONDS = 5
# We use none of DBOS's timeouts, delays and schedules, which follow the clock wherever it is set.
_UNUSED_POLLING_SECONDS = 3600

log = logging.getLogger(__name__)


@contextmanager
def scheduled(worker: Worker, jobs: Sequence[Job] = JOBS) -> Iterator[None]:
    """Keeps the jobs running for as long as the block lasts."""
    installation = worker.installation
    repair_future_times(installation, worker.clock())
    with (
        _announced(worker),
        _launched(worker, jobs) as queues,
        closing(ChangeDetector(installation.engine)) as changes,
        ExitStack() as loops,
    ):

        def repeat(purpose: str, seconds: float, task: Callable[[], object]) -> None:
            loops.enter_context(_repeating(purpose, seconds, task, worker.stopping))

        reaper = Reaper(worker, queues)
        reaper.reap()
        repeat("start jobs", 0.75, Dispatcher(queues, changes).dispatch)
        repeat("recover jobs", 5, reaper.reap)
        repeat("drop finished jobs", 600, drop_finished_runs)
        repeat("leave a heartbeat", heartbeats.interval(installation), lambda: _beat(worker))
        repeat("look for stalls", 60, lambda: report_stalls(installation, worker.clock()))
        repeat("check the clock", 300, lambda: repair_future_times(installation, worker.clock()))
        yield


@contextmanager
def _announced(worker: Worker) -> Iterator[None]:
    _beat(worker)
    try:
        yield
    finally:
        # If this fails, the heartbeat runs out by itself.
        with suppress(StoreError), background_transaction(worker.installation) as session:
            heartbeats.forget(session, [worker.name])


def _beat(worker: Worker) -> None:
    with background_transaction(worker.installation) as session:
        heartbeats.forget_dead(session, worker.clock())
        heartbeats.beat(session, worker.name, worker.clock())


@contextmanager
def _launched(worker: Worker, jobs: Sequence[Job]) -> Iterator[list[JobQueue]]:
    settings = worker.installation.settings
    engine = connect_jobs(settings.database, settings.home)
    DBOS(
        config={
            "name": "hypersdi",
            "system_database_url": str(engine.url),
            "system_database_engine": engine,
            "executor_id": worker.name,
            "application_version": _JOBS_VERSION,
            "serializer": DBOSPortableJSONSerializer(),
            "enable_otlp": False,
            # Our jobs send each other nothing, and LISTEN does not work behind a pooler.
            "use_listen_notify": False,
            "log_level": "ERROR",
            "scheduler_polling_interval_sec": _UNUSED_POLLING_SECONDS,
        }
    )
    queues = [JobQueue(job, worker) for job in jobs]
    DBOS.listen_queues([job.name for job in jobs])
    try:
        with launching_alone(worker.installation.engine):
            DBOS.launch()
        drop_other_versions()
        for queue in queues:
            queue.register()
        yield queues
    finally:
        worker.stopping.set()
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=_SHUTDOWN_SECONDS)
        engine.dispose()


@contextmanager
def _repeating(
    purpose: str, seconds: float, task: Callable[[], object], stopping: threading.Event
) -> Iterator[None]:
    """Repeats a task in a thread of its own, so that one that waits holds up no other."""

    def loop() -> None:
        pause = seconds
        while not stopping.wait(pause):
            try:
                task()
                pause = seconds
            except Exception as error:  # noqa: BLE001 - a locked or full database may recover
                log.error("cannot %s: %s", purpose, describe(error))
                pause = _RETRY_SECONDS

    thread = threading.Thread(target=loop, name=purpose, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
