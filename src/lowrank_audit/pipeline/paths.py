"""Where things go, relative to the folder of the run."""

from pathlib import Path

RESULTS = Path("results")
RAW = RESULTS / "raw"
TABLES = RESULTS / "tables"
EVIDENCE = RESULTS / "evidence"
CLAIMS = RESULTS / "claims.parquet"
ERRATA = RESULTS / "errata.parquet"
EVIDENCE_PLOTS = EVIDENCE / "plots.json"
REPORT = RESULTS / "report"
FINDINGS = REPORT / "findings.txt"
DATA = RESULTS / "data"
SELFTEST = RESULTS / "selftest"
FIGURES = Path("figures")

# The workflow's own records.
STATE = RESULTS / "state"
RECEIPTS = STATE / "receipts"
JOBS = STATE / "jobs.json"
LAST_RUN = STATE / "last-run.json"
LAST_FINISHED = STATE / "last-finished.json"
ARCHIVE_CONFIG = STATE / "archive-config.json"
FROZEN = STATE / "frozen.json"
DRAWN = STATE / "drawn.json"
JUDGED = STATE / "judged.json"
EXPORTED = STATE / "exported.json"
DECIDED = STATE / "decided.json"
SCANNED = STATE / "scanned.json"
LOCK = STATE / "lock"
LOGS = RESULTS / "logs"


def table(table_id: str) -> Path:
    """The file of the table PAPER/NAME."""
    return TABLES / f"{table_id}.parquet"


def figure(figure_id: str, kind: str) -> Path:
    """The png, pdf or csv of the figure PAPER/NAME."""
    return FIGURES / f"{figure_id}.{kind}"


def evidence(claim_id: str, kind: str = "parquet") -> Path:
    """A claim's evidence table, or with kind "svg" its plot."""
    return EVIDENCE / f"{claim_id}.{kind}"
