"""Fixtures that open the report in a browser, or rebuild it from a smoke run."""

import shutil
from pathlib import Path

import pytest

from lowrank_audit.config.settings import Config
from lowrank_audit.pipeline import paths, run_folder
from lowrank_audit.pipeline.job import Job
from lowrank_audit.pipeline.plan import make_plan, table_ids
from lowrank_audit.report import layout, rule_inputs
from lowrank_audit.stages import gallery, report

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        pytest.skip(f"the report's browser tests need one of {', '.join(BROWSERS)} on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield launched
        launched.close()


@pytest.fixture(scope="session")
def site(smoke_run, tmp_path_factory):
    """The report alone, moved away from its run as if it were published."""
    return shutil.copytree(smoke_run / "results/report", tmp_path_factory.mktemp("site") / "a site")


@pytest.fixture
def visit(browser, request):
    """Opens a report. The test fails on any error, dialog or request outside the report."""
    troubles = []
    pages = []

    def open_report(anchor="", folder=None, **options):
        folder = Path(folder or request.getfixturevalue("site"))
        page = browser.new_page(**options)
        pages.append(page)

        def on_console(message):
            if message.type in ("error", "warning"):
                troubles.append(message)

        def on_dialog(dialog):
            troubles.append(dialog.message)
            dialog.dismiss()

        def on_request(sent):
            if not sent.url.startswith(folder.as_uri()):
                troubles.append(sent.url)

        page.on("pageerror", troubles.append)
        page.on("requestfailed", troubles.append)
        page.on("console", on_console)
        page.on("dialog", on_dialog)
        page.on("request", on_request)
        page.goto((folder / "index.html").as_uri() + anchor)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert troubles == []


@pytest.fixture
def run_copy(smoke_run, tmp_path, monkeypatch):
    """A copy of the smoke run, as the current folder."""
    folder = shutil.copytree(smoke_run, tmp_path / "run")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def planned():
    """The plan of the current folder's last run, with changes to its config."""
    return lambda **changes: make_plan(Config.load(run_folder.last_run(Path())["config"], changes))


@pytest.fixture
def build():
    """Writes a plan's report and galleries from the results in the current folder."""

    def build_from(plan):
        main = plan.main()
        shown = plan.shown()
        common = {"papers": plan.config.papers, "label": rule_inputs.label(plan)}
        report.run(
            Job({}, [], name="report"),
            "",
            config=rule_inputs.public_config(plan),
            default_config=rule_inputs.is_default(plan),
            tables=[name for folder in shown for name in table_ids(folder)],
            figures=rule_inputs.figures(plan, shown),
            data=[name for name in plan.config.data if (paths.DATA / name).exists()],
            from_archive=False,
            **common,
        )
        tables = [name for folder in main for name in table_ids(folder)]
        page = Job({}, [paths.FIGURES / f"{name}.md" for name in layout.PAGES])
        gallery.run(
            page, rule_inputs.figures(plan, main), seed=plan.config.seed, tables=tables, **common
        )

    return build_from
