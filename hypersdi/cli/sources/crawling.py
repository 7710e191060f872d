"""`crawl` and `crawls`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from hypersdi.cli.context import AsJson, installed, now
from hypersdi.cli.output import Row, print_json, print_rows, print_table, remark, say
from hypersdi.crawl import reports, run
from hypersdi.crawl.crawler import crawl_and_filter, plan_crawl
from hypersdi.crawl.policy.crawl_url import CrawlUrl, State
from hypersdi.crawl.policy.navigator import Navigator
from hypersdi.crawl.policy.policies import POLICIES, Policy
from hypersdi.crawl.stopping import resume_crawl, stop_crawl
from hypersdi.errors import InputError
from hypersdi.wording import counted

crawls = typer.Typer()

_SHOWN_FINDS = 20
_PAGES_A_LOG_LINE = 50


def crawl(
    context: typer.Context,
    url: Annotated[str, typer.Argument(help="Where to start.")],
    goal: Annotated[
        str, typer.Option(help="What to look for, written like a standing order.")
    ] = "",
    pattern: Annotated[str, typer.Option(help="What to look for, as a regular expression.")] = "",
    limit: Annotated[int, typer.Option(help="The most pages to fetch.")] = 100,
    policy: Annotated[str, typer.Option(help=f"One of {', '.join(POLICIES)}.")] = "combined",
    width: Annotated[
        float | None, typer.Option(help="Fish search: the share of a page's links to follow.")
    ] = None,
    depth: Annotated[
        int | None, typer.Option(help="Fish search: links to follow without a find.")
    ] = None,
    rate: Annotated[
        float | None, typer.Option(help="Fish search: the least bytes a second.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """The pages are stored and filtered like any others.
    If it is interrupted, the same command resumes it.
    """
    chosen = _policy(policy.lower(), width=width, depth=depth, rate=rate)
    installation = installed(context)
    crawl_id = plan_crawl(
        installation, url, query=goal, pattern=pattern, policy=chosen, limit=limit, now=now()
    )
    with _progress(limit) as progress:
        navigator = crawl_and_filter(installation, crawl_id, progress, now)
    _report(navigator, as_json)


@crawls.command("list")
def list_crawls(context: typer.Context, as_json: AsJson = False) -> None:
    """List the crawls of site sources and those for a goal."""
    rows = map(_crawl_row, reports.summarize_crawls(installed(context)))
    columns = ("id", "url", *State, "finished_at", "stopped", "goal")
    print_rows(rows, columns, as_json=as_json, empty="No site has been crawled yet.")


@crawls.command()
def show(
    context: typer.Context,
    crawl_id: int,
    state: Annotated[
        State | None, typer.Option(case_sensitive=False, help="Only addresses in this state.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List a crawl's addresses, each with the rules that fired or the error."""
    _, crawl_urls = reports.show_crawl(installed(context), crawl_id, state, finds_first=not as_json)
    rows = map(_url_row, crawl_urls)
    columns = ("state", "indexed", "title", "url", "reason")
    print_rows(rows, columns, as_json=as_json, empty="There are none.")


@crawls.command()
def stop(context: typer.Context, crawl_id: int) -> None:
    """Stop a crawl. What it has found stays. If it is a source's, the source is paused."""
    say(stop_crawl(installed(context), crawl_id))


@crawls.command()
def resume(context: typer.Context, crawl_id: int) -> None:
    """Have the server, or the next `run`, go on with a crawl that was stopped or has failed."""
    say(resume_crawl(installed(context), crawl_id))


def _policy(name: str, **fish_options: Any) -> Policy:
    given = {option: value for option, value in fish_options.items() if value is not None}
    if given and name != "fish":
        raise InputError(f"--{next(iter(given))} is for --policy fish")
    return Policy(name=name, **given)


@contextmanager
def _progress(limit: int) -> Iterator[run.Progress]:
    """Shows a bar on a terminal, and otherwise a line now and then."""
    console = Console(stderr=True)
    if console.is_terminal:
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console, transient=True) as bar:
            task = bar.add_task("Crawling", total=limit)
            yield lambda navigator: bar.update(task, completed=navigator.spent)
        return
    reported = 0

    def log(navigator: Navigator) -> None:
        nonlocal reported
        if navigator.spent >= reported + _PAGES_A_LOG_LINE:
            reported = navigator.spent
            remark(f"{reported:,} of at most {limit:,} pages")

    yield log


def _report(navigator: Navigator, as_json: bool) -> None:
    pages = navigator.survey.urls.values()
    finds = [page for page in pages if page.is_find]
    finds.sort(key=lambda page: -page.relevance)
    if as_json:
        tried = [_url_row(page) for page in pages if page.state != State.WAITING or page.note]
        print_json({"fetched": navigator.spent, "relevant": len(finds), "pages": tried})
        return
    failed = [page for page in pages if page.attempts]
    fetched = counted(navigator.spent, "page")
    say(f"Fetched {fetched}, of which {len(finds):,} meet the goal and {len(failed):,} failed.")
    print_table(map(_url_row, finds[:_SHOWN_FINDS]), ("relevance", "title", "url"))
    for page in failed[:_SHOWN_FINDS]:
        remark(f"{page.url}: {_reason(page)}")


def _crawl_row(summary: reports.CrawlSummary) -> Row:
    return {
        "id": summary.crawl.id,
        "url": summary.crawl.start_url,
        "goal": summary.crawl.goal or summary.crawl.pattern,
        "finished_at": summary.crawl.finished_at,
        "stopped": summary.is_stopped,
        **summary.counts,
    }


def _url_row(crawl_url: CrawlUrl) -> Row:
    return {
        "url": crawl_url.url,
        "title": crawl_url.title,
        "state": crawl_url.state,
        "depth": crawl_url.depth,
        "relevance": crawl_url.relevance,
        "indexed": crawl_url.indexed,
        "rules": crawl_url.fired,
        "reason": _reason(crawl_url),
    }


def _reason(crawl_url: CrawlUrl) -> str:
    return crawl_url.note or ", ".join(crawl_url.fired)
