PYTHON ?= python3
BIN := .venv/bin

.PHONY: install install-dev install-models demo test lint bench

install: .venv/installed
install-dev: .venv/installed-dev
install-models: .venv/installed-models

# Compiling every module would double the first start, and most are never used.
demo: export PIP_COMPILE = false
demo: export PYTHONDONTWRITEBYTECODE =
demo: install
	@exec $(BIN)/cnstudy demo $(ARGS)

test: install-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

bench: install-dev
	$(BIN)/python -m benchmarks $(ARGS)

# mypy loads the settings, which would otherwise create the user's data folder.
lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	CNSTUDY_DATA_DIR=.mypy_cache/data $(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "cnstudy needs Python 3.11 or newer. Name one with: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-%: pyproject.toml | .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
