PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# The stubs come from the oldest gRPC that pyproject.toml allows, since they refuse to load on
# anything older than their generator. It needs an old protobuf, hence its own environment.
STUB_VENV := $(VENV)/stubs
STUB_TOOLS := grpcio-tools==1.71.0 mypy-protobuf==3.6.0 protobuf==5.29.6
SCHEMA := proto/counterplay/v1/agent_service.proto
protoc = PATH="$(abspath $(STUB_VENV))/bin:$$PATH" python -m grpc_tools.protoc -Iproto \
	--python_out=$(1) --pyi_out=$(1) --grpc_python_out=$(1) --mypy_grpc_out=quiet:$(1) $(SCHEMA)

.PHONY: run test test-learning install lint stubs check-stubs constraints

# Options go in ARGS: make run ARGS="--port 0"
run: install
	exec $(BIN)/counterplay serve $(ARGS)

test: lint check-stubs
	$(BIN)/pytest -m "not learning" $(ARGS)

test-learning: install
	$(BIN)/pytest -m learning $(ARGS)

install: $(VENV)/installed

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache

stubs: $(STUB_VENV)/installed
	$(call protoc,.)

check-stubs: $(STUB_VENV)/installed
	rm -rf build/stubs && mkdir -p build/stubs
	$(call protoc,build/stubs)
	diff -r -x __init__.py -x __pycache__ build/stubs/counterplay/v1 counterplay/v1

# Pins what is installed now, without a local suffix such as +cpu.
constraints:
	$(BIN)/pip freeze --all --exclude pip --exclude-editable | sed 's/+.*//' > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt torch==2.13.0 -e '.[dev]'
	touch $@

$(STUB_VENV)/installed: Makefile | $(BIN)/python
	$(BIN)/python -m venv $(STUB_VENV)
	$(STUB_VENV)/bin/pip install --quiet $(STUB_TOOLS)
	touch $@
