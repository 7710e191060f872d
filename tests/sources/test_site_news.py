from tests.sources.adapters.test_newcomers import in_bursts
from tests.support.home import READER
from tests.support.site import FILLER

MENU = '<nav><a href="/about">About us</a> <a href="/jobs">Jobs</a> <a href="/t">Team</a></nav>'


def publish(site, recalls):
    def add(path, title, body):
        site.pages[path] = f"<title>{title}</title>{MENU}<main><h1>{title}</h1>{body}</main>"

    for path, title in {"/about": "About us", "/jobs": "Jobs", "/t": "Our team"}.items():
        add(path, title, f"<p>{title}: we decide on each recall. {FILLER}</p>")
    rows = ""
    for title, line in recalls.items():
        path = f"/alerts/{title.split()[0]}"
        add(path, title, f"<p>{line}</p><p>{title}: stop using it and return it to the shop.</p>")
        rows += f'<li><a href="{path}">{title}</a> A safety notice about a medical device</li>'
    add("/alerts/", "Recall alerts", f"<p>Here is each recall of ours.</p><ul>{rows}</ul>")


def test_a_site_mails_its_news_and_neither_its_archive_nor_its_navigation(home, site):
    recalls = {
        "Pump recall": "Published 14 March 2019",
        "Frame recall": "Frames sold since 14 March 2019 are affected.",
    }
    publish(site, recalls)
    home.run("subscribe", READER, "+recall")
    home.run("source", "add", f"{site.url}/alerts/", "--kind", "site")
    home.read_all()
    assert set(home.titles()) == {"Frame recall"}

    publish(site, recalls | {"Implant recall": "Issued 2 May 2019"})
    home.read_all()
    assert set(home.titles()) == {"Frame recall", "Implant recall"}

    old = {f"Lot{number} recall": "Issued 2 May 2019" for number in range(12)}
    publish(site, recalls | old)
    home.read_all()
    assert set(home.titles()) == {"Frame recall", "Implant recall", *old}
    assert set(in_bursts(home)) == set(old)
