PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: all explore test lint check-figures check-explore selftest test-slurm bench lock

all: $(READY)
	$(BIN)/snakemake -j8

explore: $(READY)
	$(BIN)/snakemake -j8 explore

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	$(BIN)/python -m compileall -q src
	touch $@

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow

test: lint
	$(BIN)/pytest -n auto --dist loadgroup

# Rewrite requirements.txt from pyproject.toml. Needs uv.
lock:
	uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command 'make lock' -o requirements.txt
