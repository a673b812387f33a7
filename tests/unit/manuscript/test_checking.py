"""From a source to a checked paper, and back, as docs/your-paper.md tells it."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from running import BIN, ROOT, raw_files, run
from typer.testing import CliRunner

from lowrank_audit.base.errors import InputError
from lowrank_audit.cli.main import app
from lowrank_audit.paper import catalogue, stated
from lowrank_audit.paper.claims import all_claims
from lowrank_audit.pipeline import run_folder
from lowrank_audit.stages.decide import declared

PAGE = (ROOT / "docs" / "your-paper.md").read_text().partition("## From your LaTeX source")[2]
START, CHECK = re.findall(r"^```\w+\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)[:2]


@pytest.fixture(autouse=True)
def note(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "note", tmp_path / "the note")
    monkeypatch.chdir(tmp_path / "the note")


def edit(file, old, new):
    assert old in Path(file).read_text()
    Path(file).write_text(Path(file).read_text().replace(old, new))


def tool(line):
    return CliRunner().invoke(app, line, catch_exceptions=False).output


def paper(claims):
    tool("new mine --from main.tex")
    edit("mine/paper.py", "import Paper", "import *")
    edit("mine/paper.py", "CLAIMS = []", f"ON = dict(table='t', check=Exact('x', 1))\n{claims}")
    return catalogue.find(["./mine"])[0]


def test_from_a_source_to_a_refuted_lemma_to_the_corrected_pdf(tmp_path):
    def shell(line, **more):
        first, *rest = shlex.split(line, comments=True)
        there = {"cwd": Path(), "env": os.environ | {"PWD": str(Path.cwd())}}
        return run([BIN / first, *rest], **there, **more).stdout

    def ledger():
        return pd.read_csv("figures/claims.csv").set_index("id")

    shell(START.splitlines()[0])
    steps = yaml.safe_load(Path(".github/workflows/lowrank-audit.yml").read_text())["jobs"]["audit"]
    regenerate, gate = (step["run"] for step in steps["steps"][-2:])
    assert regenerate == START.splitlines()[1]
    assert "Var" not in Path("mine/paper.py").read_text()
    Path("mine/paper.py").write_text(CHECK)
    shell(regenerate)
    assert ledger().verdict.tolist() == [*["not-checked"] * 3, "refuted"]
    assert re.search(r"mine.lem-variance +Lemma 2.2 .* refuted", shell(gate, succeeds=False))
    statements = pd.read_parquet("results/proofs/statements.parquet").set_index("id")
    assert statements.uses["thm-main"] == "lem-variance lem-markov"
    assert statements.loc["lem-variance", ["title", "status"]].tolist() == ["Lemma 2.2", "refuted"]
    assert "Nothing to be done" in shell(regenerate)
    trials = raw_files(Path())

    # Only the source is edited: the lemma is corrected, and a new one comes before it.
    edit("sections/lemmas.tex", r"\frac{1}{2n}", r"\frac{2}{n}")
    edit("sections/lemmas.tex", "lemmas}", r"lemmas}\begin{lemma}\label{new}New.\end{lemma}")
    edit("main.tex", r"\appendix", r"\input{figures/latex/ledger}\input{figures/latex/numbers}")
    edit("main.tex", r"\end{document}", r"Checked: \mineChecked.\end{document}")
    shell(regenerate)
    row = ledger().loc["mine.lem-variance"]
    assert (row["name"], row.text_changed, ledger().name["mine.new"]) == (
        "Lemma 2.3",
        True,
        "Lemma 2.1",
    )
    for file in ("results/report/index.html", "figures/README.md", "figures/latex/ledger.tex"):
        assert "changed since its check" in Path(file).read_text()
    assert "Lemma 2.3 (its text has changed" in Path("figures/ledger.md").read_text()

    edit("mine/paper.py", "1 / 2", "2")
    assert "mine.lem-variance" in shell(re.search("`(.*?)`", row.note)[1])
    shell(regenerate)
    assert "Lemma 2.3" in shell(gate)
    assert ledger().verdict["mine.lem-variance"] in ("confirmed", "supported")
    assert not ledger().text_changed.any()
    assert raw_files(Path()) == trials

    if not shutil.which("pdflatex"):
        pytest.skip("the PDF needs pdflatex")
    # A co-author has only what git keeps, and adds a section without running anything.
    ignored = [line.rstrip("/") for line in Path(".gitignore").read_text().splitlines()]
    clone = shutil.copytree(".", tmp_path / "clone", ignore=shutil.ignore_patterns(*ignored))
    edit(clone / "main.tex", r"\maketitle", r"\maketitle\section{Preface}")
    for _ in range(2):
        command = ["pdflatex", "-halt-on-error", r"\pdfcompresslevel=0 \input main"]
        run(command, cwd=clone, stdin=subprocess.DEVNULL)
    strings = re.findall(rb"\[(\(.*?\))\]TJ", (clone / "main.pdf").read_bytes())
    text = re.sub(rb"\)-?\d+\(|[()]", b"", b"".join(strings)).decode("latin-1")
    assert re.search(r"Verdict.*Theorem2\.2.*notchecked.*Lemma3\.3Asstated.*Checked:1\.", text)


def test_a_check_whose_label_is_gone_is_an_error_that_names_it():
    paper("CLAIMS = [Stated('lem:markov', **ON)]")
    edit("sections/lemmas.tex", "lem:markov", "lem:markow")
    with pytest.raises(InputError, match=r"paper.py, line \d+: .*lem:markov. Is it now lem:markow"):
        all_claims([], ["./mine"])


def test_a_plain_claim_may_name_its_statement_by_id():
    claim = "Claim(id='mine.lem-markov.a', statement='Own words.', source='stated', **ON)"
    stated.remember(paper(f"CLAIMS = [{claim}, Stated('lem:markov', 'b', **ON)][:2]"))
    ids = [claim.id for claim in all_claims([], ["./mine"])]
    assert ids[2:] == ["mine.lem-markov.a", "mine.lem-markov.b", "mine.lem-variance"]
    edit("mine/paper.py", "[:2]", "[:1]")
    edit("sections/lemmas.tex", "lem:markov", "other")
    with pytest.raises(InputError, match="has the label lem:markov"):
        all_claims([], ["./mine"])


def test_a_check_of_a_repair_leaves_the_statement_unchecked():
    paper("CLAIMS = [Stated('thm:main', 'mended', about='repair', **ON)]")
    rows = [(claim.id, bool(claim.check)) for claim in all_claims([], ["./mine"])]
    assert rows[:2] == [("mine.thm-main", False), ("mine.thm-main.mended", True)]


def test_only_a_change_of_wording_or_of_a_macro_counts_as_a_change():
    def changed():
        return stated.changed(catalogue.find(["./mine"])[0])

    stated.remember(paper("CLAIMS = [Stated('thm:main', **ON), Stated('lem:variance', **ON)]"))
    edit("main.tex", r"\section{The result}", r"\section{Preface}\section{The result}")
    edit("main.tex", "For every $t > 0$, and", "For every % a comment\n $t>0$,\n and")
    assert changed() == []
    edit("main.tex", r"\bar{X}", r"\bar{Y}")
    stated.remember(catalogue.find(["./mine"])[0])  # as each run does
    assert changed() == ["mine.thm-main", "mine.lem-variance"]
    with pytest.raises(InputError, match="lem:markov"):
        tool("accept mine lem:markov")
    tool("accept mine thm:main")
    assert changed() == ["mine.lem-variance"]
    tool("accept mine")
    assert changed() == []
    assert r"\bar {Y}" in json.loads(Path("mine/checked.json").read_text())["thm-main"]["text"]


def test_the_author_may_add_to_a_statement_of_the_map():
    folder = paper("STATEMENTS = [Statement('lem-markov', ['tool']), Statement('tool')]")
    graph = declared(folder).graph
    assert graph.rests_on["thm-main"] == {"thm-main", "lem-markov", "lem-variance", "tool"}
    assert graph.statements[2].title == "Lemma 2.1"


def test_no_file_of_the_author_is_overwritten():
    Path("../.git").mkdir()
    Path(".gitignore").write_text("mine\n")
    assert "Left your .gitignore as it is" in tool("new ../checks --from main.tex --repository")
    assert Path(".gitignore").read_text() == "mine\n"
    assert yaml.safe_load(Path("lowrank-audit.yaml").read_text()) == {"papers": ["../checks"]}
    job = yaml.safe_load(Path("../.github/workflows/lowrank-audit.yml").read_text())["jobs"]
    assert job["audit"]["defaults"]["run"]["working-directory"] == "the note"
    assert len(all_claims([], ["../checks"])) == 4
    for taken in ("../checks", "sections"):
        with pytest.raises(InputError, match="is not empty"):
            tool(f"new {taken} --from main.tex")
    (numbers := Path("figures/latex/numbers.tex")).parent.mkdir(parents=True)
    numbers.write_text("% My own numbers")
    with pytest.raises(InputError, match="would overwrite"):
        run_folder.refuse_to_overwrite([numbers])


def test_a_source_that_is_refused_leaves_nothing():
    with pytest.raises(InputError, match="found no theorem"):
        Path("empty.tex").touch() or tool("new mine --from empty.tex")
    edit("sections/lemmas.tex", r"\section", r"\input{main}\section")
    with pytest.raises(InputError, match="cycle"):
        tool("new mine --from main.tex")
    assert not Path("mine").exists()


def test_a_paper_without_latex_never_loads_the_parser():
    tool("new plain")
    code = """if True:
        import sys
        from lowrank_audit.config.settings import Config
        from lowrank_audit.pipeline.plan import make_plan
        from lowrank_audit.report import about, site
        assert about.manuscripts(make_plan(Config.load({"papers": ["./plain"]}))) == []
        assert "pylatexenc" not in sys.modules"""
    run([sys.executable, "-c", code], cwd=Path())
