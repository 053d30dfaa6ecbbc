PYTHON ?= python3
PORT ?= 8000
ENGINES ?= spark dbt clickhouse postgresql mariadb airflow superset
BIN := .venv/bin
export PIP_DISABLE_PIP_VERSION_CHECK := 1
# The tests start hundreds of commands, each of which would compile the project anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test test-quick test-engines bench lint frontend

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Headwater needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[test,lint]'
	@touch $@

demo: install
	HEADWATER_HOME="$${HEADWATER_HOME:-$(CURDIR)/.headwater}" $(BIN)/headwater serve --demo --port $(PORT)

# Three workers on two cores, as a test often waits for a server or a browser.
test: install
	scripts/install-test-programs
	$(BIN)/pytest --numprocesses 3 --dist loadfile
	$(BIN)/pytest --numprocesses 3 --postgresql --without-readers tests/service

test-quick: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m 'not slow' --ignore tests/browser --ignore tests/commands

# Each engine has an environment of its own, as their requirements conflict.
.engines/%/installed: tests/engines/%/requirements.txt | install
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .engines/$*
	$(BIN)/uv pip install --quiet --python .engines/$* --requirement $<
	@touch $@

# These two are servers, and need no environment.
test-engines: install $(patsubst %,.engines/%/installed,$(filter-out postgresql mariadb,$(ENGINES)))
	scripts/install-test-programs $(filter mariadb,$(ENGINES))
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ENGINES:%=tests/engines/%)

bench: install
	scripts/install-test-programs
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.shapes

frontend/node_modules/.package-lock.json: frontend/package-lock.json
	cd frontend && npm ci --no-audit --no-fund

frontend: install frontend/node_modules/.package-lock.json
	cd frontend && npm run types && npm run build

lint: install frontend/node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	HEADWATER_HOME="$(CURDIR)/.headwater" $(BIN)/mypy
	$(BIN)/lint-imports
	HEADWATER_HOME="$(CURDIR)/.headwater" $(BIN)/python manage.py makemigrations --check --dry-run
	cd frontend && npm run lint && npm run typecheck && npm test
