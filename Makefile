PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run test lint web lint-web check-web constraints

run: .venv/installed
	@$(BIN)/leafpost serve $(ARGS)

# Tests that need PostgreSQL, Chromium or the public test files are left out without them, and listed.
test: .venv/installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 8 --dist loadfile $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@if command -v npm >/dev/null; then $(MAKE) lint-web; else echo "Left out: the web app's checks need Node."; fi

lint-web: frontend/node_modules
	cd frontend && npm run --silent lint
	cd src/leafpost/web/extension && $(CURDIR)/frontend/node_modules/.bin/biome ci --config-path $(CURDIR)/frontend *.js

# The API's types and the bundle are committed, so that installing needs no Node.
web: .venv/installed frontend/node_modules
	cd frontend && npm run --silent types && npm run --silent build

check-web: web
	@test -z "$$(git status --porcelain frontend src/leafpost/web/static | tee /dev/stderr)" \
		|| { echo "The web app's types or bundle differ from their source. Commit what 'make web' made."; exit 1; }

# Pins the newest versions that pyproject.toml allows.
constraints:
	rm -rf .venv
	: > constraints.txt
	$(MAKE) .venv/installed-dev
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Leafpost needs Python 3.11 or later. Name one: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Leafpost's libraries into .venv ..."
	@$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	@$(INSTALL) 'pip>=25.1'
	@$(INSTALL) --group dev
	@touch $@

frontend/node_modules: frontend/package-lock.json
	cd frontend && npm ci --no-audit --no-fund
	@touch $@
