# Each target makes .venv and installs what it needs. Pass flags with ARGS: make play ARGS="--rules quick"
PYTHON ?= python3
BIN := .venv/bin
JS := .ci/js
JS_SOURCES := examples agents/speed_agents/tournament/report speed_env/painter/html play/speed_play/page tests/play/page
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt --editable

.PHONY: play page serve train test test-long lint lint-js bench

play: .venv/game-installed
	@SPEED_COMMAND=$(BIN)/speed $(BIN)/speed play $(ARGS)

page: .venv/game-installed
	@SPEED_COMMAND=$(BIN)/speed $(BIN)/speed page $(ARGS)

serve: .venv/web-installed
	@SPEED_COMMAND=$(BIN)/speed $(BIN)/speed serve $(ARGS)

train: .venv/train-installed
	@SPEED_COMMAND=$(BIN)/speed $(BIN)/speed train $(ARGS)

# The tests start many Pythons, and without cached bytecode each would compile all of the source.
test: .venv/dev-installed
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

test-long:
	@$(MAKE) --no-print-directory test ARGS="-m long $(ARGS)"

lint: .venv/dev-installed
	$(BIN)/ruff check . .ci
	$(BIN)/ruff format --check . .ci
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

lint-js: $(JS)/node_modules
	$(JS)/node_modules/.bin/biome ci --error-on-warnings --indent-style=space --line-width=110 $(JS_SOURCES)
	$(JS)/node_modules/.bin/tsc --project $(JS)
	$(JS)/node_modules/.bin/tsc --project $(JS)/browser.json

$(JS)/node_modules: $(JS)/package.json
	npm install --prefix $(JS) --no-package-lock --no-audit --no-fund
	@touch $@

bench: .venv/bench-installed
	$(BIN)/python benchmarks/envs.py $(ARGS)

EXTRAS_train := [train]
EXTRAS_web := [web]
EXTRAS_dev := [train,web,cluster,dev]
EXTRAS_bench := [bench]

.venv/%-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".$(EXTRAS_$*)"
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' || \
		{ echo "Speed needs Python 3.11 to 3.14. Name one, as in: make $(MAKECMDGOALS) PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv .venv
