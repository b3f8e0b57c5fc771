PYTHON ?= python3
BIN := .venv/bin
OLDEST := .venv/oldest

.PHONY: demo test test-oldest lint

demo: .venv/installed
	$(BIN)/udparse train

test: lint
	$(BIN)/pytest -q

# The tests, with each dependency at exactly its lower bound. Two versions of numba share no cache.
test-oldest:
	$(PYTHON) -m venv --clear $(OLDEST)
	sed -nE 's/^(    |pretrained = \[)"([a-z0-9-]+)(\[.*\])?>=([0-9.]+).*/\2==\4/p' \
		pyproject.toml > $(OLDEST)/bounds.txt
	$(OLDEST)/bin/pip install -q -c $(OLDEST)/bounds.txt -e '.[dev]'
	NUMBA_CACHE_DIR=$(CURDIR)/$(OLDEST)/numba $(OLDEST)/bin/pytest -q

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=plugins $(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@ .venv/installed
