"""Ends the runs that nobody is working on. Their work is still due, and is enqueued anew."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from dbos import DBOS, WorkflowStatus

from hypersdi.jobs import heartbeats
from hypersdi.jobs.queues import JobQueue, unfinished_runs
from hypersdi.jobs.worker import Worker
from hypersdi.store.database import chunks
from hypersdi.store.transactions import read_transaction
from hypersdi.wording import counted

_KEEP_FINISHED = timedelta(hours=1)
_DELETED_AT_ONCE = 500

log = logging.getLogger(__name__)


class Reaper:
    def __init__(self, worker: Worker, queues: Sequence[JobQueue]) -> None:
        self._worker = worker
        self._queues = queues
        self._suspects: set[str] = set()

    def reap(self) -> None:
        # The runs are listed first: whoever has one by then has left a heartbeat.
        runs = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        if not runs:
            return
        alive = self._living_workers()
        abandoned = {run.workflow_id for run in runs if run.executor_id not in alive}
        abandoned |= self._dropped_here(runs)
        if abandoned:
            DBOS.cancel_workflows(sorted(abandoned))
            log.info("took over %s", counted(len(abandoned), "interrupted job"))

    def _living_workers(self) -> set[str]:
        with read_transaction(self._worker.installation) as session:
            known = heartbeats.workers_alive(session, self._worker.clock())
        alive = {name for name, is_alive in known.items() if is_alive}
        # In a container, a restarted server has the process id of the one that was killed.
        others = {name for name in alive if not heartbeats.has_our_process_id(name)}
        return others | {self._worker.name}

    def _dropped_here(self, runs: list[WorkflowStatus]) -> set[str]:
        """Finds our own runs whose start or end DBOS could not record, as on a full disk.

        Any run looks like that for a moment, so it must be seen twice.
        """
        suspects = {run.workflow_id for run in runs if run.executor_id == self._worker.name}
        for queue in self._queues:
            suspects -= set(queue.running)
        dropped = suspects & self._suspects
        self._suspects = suspects
        return dropped


def drop_finished_runs() -> None:
    finished = DBOS.list_workflows(
        status=["SUCCESS", "ERROR", "CANCELLED"],
        end_time=(datetime.now(UTC) - _KEEP_FINISHED).isoformat(),
        load_input=False,
        load_output=False,
    )
    for runs in chunks(finished, _DELETED_AT_ONCE):
        DBOS.delete_workflows([run.workflow_id for run in runs])


def drop_other_versions() -> None:
    """Clears DBOS of what this version would never run. The tables still say what is due."""
    others = [run for run in unfinished_runs() if run.app_version != DBOS.application_version]
    DBOS.cancel_workflows([run.workflow_id for run in others])
    for schedule in DBOS.list_schedules():
        DBOS.delete_schedule(schedule["schedule_name"])
