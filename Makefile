PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# The data folder that docs/training.md describes, and the bundle that training writes.
DATA ?= data
OUT ?= build/en
EWT = $(firstword $(wildcard $(DATA)/ud/en_ewt-ud-$(1).conllu*) $(DATA)/ud/en_ewt-ud-$(1).conllu)
SHIPPED := --out $(OUT) --name en --lang en --licence CC-BY-SA-4.0 \
	--credit "Tatoeba, Wikipedia, Stack Exchange and others: see docs/model-card.md"

.PHONY: serve test lint install parser savae

serve: $(VENV)/.serving
	$(BIN)/syntagma serve $(ARGS)

test: install
	$(BIN)/pytest $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(VENV)/.developing

parser: install $(OUT).run/vectors.txt
	$(BIN)/syntagma-train parser --train $(call EWT,train) --dev $(call EWT,dev) \
		--vectors $(OUT).run/vectors.txt $(SHIPPED) \
		--credit "UD English EWT 2.16 (CC BY-SA 4.0): Silveira et al., Stanford University" $(ARGS)

$(OUT).run/vectors.txt: | install
	$(BIN)/syntagma-train vectors $(DATA)/text/*.txt* --out $@

savae: install
	$(BIN)/syntagma-train select $(DATA)/text/*.txt* --out $(OUT).run/sentences
	$(BIN)/syntagma-train savae --train $(OUT).run/sentences/train.txt \
		--dev $(OUT).run/sentences/dev.txt $(SHIPPED) $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Syntagma needs Python 3.11 or newer; try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.serving: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

$(VENV)/.developing: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	touch $@ $(VENV)/.serving
