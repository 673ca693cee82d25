PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e

.PHONY: serve test check benchmark

serve: .venv/base
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs serve --livereload

test: .venv/test
	$(BIN)/python -m pytest -n auto

check: .venv/check .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/kb lint --strict
	$(BIN)/kb check

benchmark: .venv/benchmark
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/test .venv/check .venv/benchmark: .venv/%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	touch $@
