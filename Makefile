PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test browser-test check wheel-check platforms bench manual pictures

run: $(VENV)/.app
	$(BIN)/eigenlab

# One BLAS thread for each test process, or they fight over the cores. Many tests wait for a server or
# an app, so three processes keep two cores busy. Those start sooner from byte code.
test: $(VENV)/.test
	$(BIN)/python -m compileall -q engine graphs tui
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 3 --dist worksteal

# Drives the page with Chromium or Chrome: the one that CHROMIUM names, one on the PATH, or else a new one.
browser-test: $(VENV)/.browser
	scripts/install_chromium.sh $(BIN)/python
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q tests/browser

check: $(VENV)/.check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs the built wheel by itself, away from the checkout, and tries that command in a terminal.
wheel-check: $(VENV)/.test
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(BIN)/python -m pip wheel -q --no-deps -w "$$away" .; \
	$(BIN)/python -m venv "$$away/venv"; \
	"$$away/venv/bin/python" -m pip install -q "$$away"/*.whl; \
	EIGENLAB_COMMAND="$$away/venv/bin/eigenlab" $(BIN)/pytest -q tests/tui/app/test_launch.py

platforms: $(VENV)/.test
	$(BIN)/python scripts/resolve_platforms.py

# Launches are timed with the byte code in place, as it is in an installed package.
bench: $(VENV)/.bench
	$(BIN)/python -m compileall -q engine graphs tui
	$(BIN)/python -m benchmarks $(PARTS)

# Rewrites the manual's tables of parameters, and the output under its examples.
manual: $(VENV)/.test
	$(BIN)/python -m scripts.manual

# Records every picture of the manual from the app, or only those in NAMES.
pictures: $(VENV)/.test
	$(BIN)/python -m scripts.pictures $(NAMES)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.app: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	touch $@
