PYTHON ?= python3
DATA ?= ../shared/data
EXTRAS ?= dev
BIN := .venv/bin
PYTHON_VERSION := $(shell cat .python-version)
# The user's own uv, or else a copy that the rule below installs.
UV := $(or $(shell uv --version > /dev/null 2>&1 && command -v uv),.uv/bin/uv)
# Without bytecode, each process that imports torch compiles it if PYTHONDONTWRITEBYTECODE is set.
INSTALL := "$(UV)" pip install --quiet --compile-bytecode --python .venv \
	--constraint requirements.lock --editable

.PHONY: run test lint bench viz install check-extras lock uv

run: install
	$(BIN)/kedro run $(ARGS)

test: lint
	$(BIN)/pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder $(ARGS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python benchmarks/run_all.py $(DATA) $(ARGS)

viz: install
	$(BIN)/kedro viz run

install: .venv/installed-$(EXTRAS)

# uv finds the interpreter of .python-version, or downloads it.
.venv/installed-$(EXTRAS): pyproject.toml requirements.lock .python-version | uv
	@$(BIN)/python --version 2> /dev/null | grep -q "^Python $(PYTHON_VERSION)\." \
		|| "$(UV)" venv --clear --seed --python $(PYTHON_VERSION) .venv
	@echo "Installing the pinned packages into .venv. The first time takes a few minutes."
	@$(INSTALL) '.[$(EXTRAS)]'
	@touch $@

# A dry run: every extra must resolve together with the pins.
check-extras: install | uv
	$(INSTALL) '.[dev,notebooks,ray,s3,vllm]' --dry-run

lock: | uv
	"$(UV)" run --no-project tools/lock_dependencies.py "$(UV)"

uv: $(filter .uv/%,$(UV))

# From another directory, since pyenv would look for the interpreter of .python-version here.
.uv/bin/uv:
	cd / && $(PYTHON) -m venv --clear "$(CURDIR)/.uv"
	.uv/bin/python -m pip install --quiet --disable-pip-version-check uv
