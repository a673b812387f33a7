"""The page in a browser. The fixture `visit` also fails a test on any error or outside request."""

import json
from urllib.parse import unquote

import pandas as pd
import pytest

from lowrank_audit.audit.verdict import MEANINGS

pytestmark = pytest.mark.xdist_group("smoke")
CLAIM = "completion.theorem-3.1.l2"


@pytest.fixture(scope="module")
def ledger(smoke_run):
    return pd.read_parquet(smoke_run / "results/claims.parquet")


def shown(page):
    return page.locator(".claim:visible").evaluate_all("rows => rows.map(row => row.id)")


def open_everything(page):
    page.evaluate("""async () => {
        for (const claim of document.querySelectorAll("details")) claim.open = true;
        for (const image of document.images) image.loading = "eager";
        await Promise.all([...document.images].map(image => image.decode()));
    }""")


def test_every_link_and_picture_is_inside_the_report(visit, site):
    page = visit()
    open_everything(page)
    ids = page.locator("[id]").evaluate_all("all => all.map(one => one.id)")
    targets = page.locator("a, [src], link[rel=stylesheet]").evaluate_all(
        "all => all.map(one => one.getAttribute('href') ?? one.getAttribute('src'))"
    )
    assert len(ids) == len(set(ids))
    assert {target[1:] for target in targets if target.startswith("#")} <= set(ids)
    files = {site / unquote(target) for target in targets if not target.startswith("#")}
    # In both directions: no link is broken, and no file is out of reach.
    assert files | {site / "index.html"} == {path for path in site.rglob("*") if path.is_file()}


def test_the_configs_label_is_shown_as_text(visit, smoke_run):
    label = json.loads((smoke_run / "results/state/last-run.json").read_text())["config"]["label"]
    page = visit()
    assert page.inner_text("#label") == label
    assert page.title().endswith(label)


def test_the_findings_count_the_ledger_and_lead_to_it(visit, ledger):
    page = visit()
    for (paper, verdict), rows in ledger.groupby(["paper", "verdict"]):
        link = page.locator(f"#findings-{paper} a[data-verdict={verdict}]")
        assert link.locator("b").inner_text() == str(len(rows))
        link.click()
        assert shown(page) == list(rows.id)


def test_filters_and_search_combine_and_clear(visit, ledger):
    page = visit()
    assert shown(page) == list(ledger.id)
    page.select_option("[name=group]", "sbm")
    assert shown(page) == list(ledger.id[ledger.paper == "sbm"])
    page.select_option("[name=group]", "")
    for verdict in MEANINGS:
        page.select_option("[name=verdict]", verdict)
        assert shown(page) == list(ledger.id[ledger.verdict == verdict])
    page.select_option("[name=verdict]", "refuted")
    page.fill("[name=words]", "COROLLARY 3.2")
    assert shown(page) == ["completion.corollary-3.2.rho"]
    page.fill("[name=words]", "no such words (")
    assert page.inner_text("output") == f"0 of {len(ledger)} claims"
    page.click("[name=clear]")
    assert shown(page) == list(ledger.id)


def test_a_claims_link_opens_its_whole_view(visit, ledger):
    row = ledger.set_index("id").loc[CLAIM]
    view = visit(f"#{CLAIM}").locator(f"[id='{CLAIM}']")
    assert 0 <= view.bounding_box()["y"] < 200
    assert view.locator("math mfrac").first.is_visible()
    assert view.locator("img").is_visible()
    text = view.inner_text()
    assert MEANINGS[row.verdict] in text
    assert row.source.capitalize() in text
    assert ", interval " in text
    hypotheses = json.loads(row.hypotheses)
    cells = view.locator(".hypotheses td:nth-child(2)").all_inner_texts()
    assert cells == ["yes" if one["met"] else "no" for one in hypotheses]


def test_a_link_shows_a_claim_that_the_filter_hid(visit):
    page = visit()
    for _ in range(2):  # the second time, the address is already the claim's
        page.select_option("[name=verdict]", "confirmed")
        page.click("#errata a[href='#completion.corollary-3.2.rho']")
        page.wait_for_selector("[id='completion.corollary-3.2.rho'] .view")
        assert page.input_value("[name=verdict]") == ""


def test_every_formula_of_the_papers_is_typeset(visit, ledger):
    page = visit()
    assert page.locator(".formula code").all_text_contents() == []
    assert page.locator(".formula math").count() == (ledger.formula != "").sum()


def test_the_keyboard_reaches_and_opens_a_claim(visit, ledger):
    page = visit()
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.textContent") == "Skip to the findings"
    page.focus("[name=clear]")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.get_attribute(".claim[open]", "id") == ledger.id[0]


def test_nothing_is_wider_than_a_phone(visit):
    page = visit(viewport={"width": 360, "height": 740})
    open_everything(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_print_keeps_the_content_and_drops_the_navigation(visit, ledger):
    page = visit()
    page.emulate_media(media="print")
    assert not page.is_visible("nav")
    assert page.is_visible("#findings-sbm")
    assert shown(page) == list(ledger.id)


def test_the_ledger_reads_without_javascript(visit):
    page = visit(java_script_enabled=False)
    page.click(f"[id='{CLAIM}'] summary")
    assert page.is_visible(f"[id='{CLAIM}'] math")
    assert not page.is_visible("#filters")


def test_each_study_has_its_hypothesis_law_and_test(visit, smoke_run):
    page, tables = visit(), sorted(smoke_run.glob("results/tables/explore/*_law.parquet"))
    assert page.locator(".study").count() == len(tables) > 0
    for table in tables:
        text = page.text_content(f"#study-{table.stem.removesuffix('_law')}")
        assert "not proof" in text
        for row in pd.read_parquet(table).itertuples():
            assert all(part in text for part in (row.hypothesis, row.law, row.term, row.held_out))
