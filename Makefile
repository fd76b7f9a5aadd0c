PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses logical --dist worksteal

.PHONY: run test quick check bench screenshots

run: .venv/.run
	@$(BIN)/rubricate

test: .venv/.dev
	$(PYTEST)

quick: .venv/.dev
	$(PYTEST) -m "not slow"

check: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev .venv/.peer
	$(BIN)/python -m benchmarks

screenshots: .venv/.dev
	$(BIN)/python -m screenshots.make

$(BIN)/python:
	$(PYTHON) -m venv .venv

# The built-in model has no build for some platforms. Every other provider works without it.
.venv/.run: pyproject.toml | $(BIN)/python
	@echo "Installing Rubricate in .venv. This takes a minute, once."
	$(BIN)/pip install --quiet --editable '.[local]' || $(BIN)/pip install --quiet --editable .
	@$(BIN)/python -m compileall -q src
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[local,dev]'
	@$(BIN)/python -m compileall -q src
	@touch $@

# Inspect AI, which the benchmarks compare with, gets an environment of its own.
.venv/.peer: | $(BIN)/python
	$(PYTHON) -m venv .venv/peer
	.venv/peer/bin/pip install --quiet inspect-ai==0.3.298 openai
	@touch $@
