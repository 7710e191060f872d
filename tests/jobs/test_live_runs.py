"""A source or a crawl is in one live run at a time."""

import threading
from dataclasses import replace

from hypersdi.crawl.crawler import plan_crawl
from hypersdi.crawl.policy.policies import Policy
from hypersdi.jobs.catalog import JOBS
from hypersdi.jobs.queues import unfinished_runs
from hypersdi.jobs.scheduler import scheduled
from hypersdi.jobs.worker import Worker
from hypersdi.sources.management import poll_soon
from tests.support.programs import eventually
from tests.support.site import feed, page


def test_a_crawl_that_outlasts_several_looks_runs_once(home, site):
    def count_looks(worker):
        if "/" in site.requested:
            looks.append(len([run for run in unfinished_runs() if run.name == "crawl"]))
        if len(looks) > 3:
            has_looked.set()
        return worker.due_crawls()

    def slow_start(request):
        has_looked.wait(60)
        request.serve(page("Cocoa", links={"/harvest": "Cocoa harvest"}).encode())

    looks, has_looked = [], threading.Event()
    site.pages |= {"/": slow_start, "/harvest": page("Cocoa harvest")}
    jobs = [replace(job, due=count_looks) if job.name == "crawl" else job for job in JOBS]
    with home.open() as installation:
        options = {"query": "cocoa", "pattern": "", "policy": Policy(), "limit": 5}
        plan_crawl(installation, site.url, now=home.clock(), queued=True, **options)
        with scheduled(Worker(installation, home.clock), jobs):
            eventually(lambda: "Cocoa harvest" in home.stored())
    assert (max(looks), site.requested.count("/")) == (1, 1)


def test_a_slow_source_does_not_hold_back_the_others_of_its_batch(home, site):
    home.set(fetch_seconds=600)
    site.pages |= {"/quick.xml": feed(("Solar", "Roofs")), "/slow.xml": site.stall}
    for name in ("quick", "slow"):
        home.run("source", "add", f"{site.url}/{name}.xml", "--kind", "feed", "--name", name)
    with home.open() as installation, scheduled(Worker(installation, home.clock)):
        for number, title in enumerate(["Wind", "Tide"], 1):
            eventually(lambda number=number: len(home.stored()) == number)
            site.pages["/quick.xml"] = feed((title, f"{title} turbines"))
            poll_soon(installation, "quick", home.clock())
        eventually(lambda: "Tide" in home.stored())
    assert site.requested.count("/slow.xml") == 1
