# Extra arguments go in ARGS, for example: make benchmark ARGS="-K -e @local.yml"
IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 15))'
PYTHON ?= $(shell for python in python3 python3.15; do $$python $(IS_RECENT) 2>/dev/null && echo $$python && break; done)
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
# ansible-core imports a part of cryptography that warns at every start.
export PYTHONWARNINGS ?= ignore:DSA is deprecated

.PHONY: benchmark models status demo setup test lint speed

benchmark: $(VENV)/.runs
	"$(BIN)/ansible-playbook" playbooks/03_benchmark.yml $(ARGS)

models: $(VENV)/.runs
	"$(BIN)/ansible-playbook" playbooks/04_models.yml $(ARGS)

status: $(VENV)/.runs
	"$(BIN)/ansible-playbook" playbooks/status.yml $(ARGS)

demo: $(VENV)/.runs
	"$(BIN)/python" -m benchmarks.demonstration $(ARGS)

speed: $(VENV)/.runs
	"$(BIN)/python" -m benchmarks.speed $(ARGS)

setup: $(VENV)/.develops

lint: setup
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	ANSIBLE_COLLECTIONS_PATH=playbooks/collections "$(BIN)/ansible-lint" --offline

# Many tests wait out a timeout, so there is one worker more than there are cores.
# Real models need the cores to themselves, so their tests run apart.
test: lint
	"$(BIN)/pytest" -n $$(($$(getconf _NPROCESSORS_ONLN) + 1)) --dist worksteal -m "not real" $(ARGS)
	@command -v ollama >/dev/null || echo "ollama is not on PATH, so the real-server tests are skipped."
	"$(BIN)/pytest" -m real $(ARGS)

$(VENV)/.runs: requirements.txt meta/ee-requirements.txt benchmarks/simulator/requirements.txt
	@test -n "$(PYTHON)" || { echo "Python 3.15 or later is needed. Install it, or name it: make PYTHON=..."; exit 1; }
	test -x "$(BIN)/pip" || $(PYTHON) -m venv $(VENV)
	@"$(BIN)/python" $(IS_RECENT) || { echo "$(VENV) has a Python older than 3.15. Remove it, and run make again."; exit 1; }
	"$(BIN)/pip" install --quiet $(addprefix -r ,$^)
	@touch $@

$(VENV)/.develops: requirements-dev.txt $(VENV)/.runs
	"$(BIN)/pip" install --quiet -r $<
	@touch $@
