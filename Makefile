PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile
# The data folder that docs/training.md describes, and the bundle that training writes.
DATA ?= data
OUT ?= build/en
# A data file, compressed or not. A missing one keeps its name, for the error to give.
FILE = $(firstword $(wildcard $(DATA)/$(1)*) $(DATA)/$(1))
SHIPPED := --out $(OUT) --name en --lang en --licence CC-BY-SA-4.0 \
	--credit "Tatoeba, Wikipedia, Stack Exchange and others: see docs/model-card.md"
NAMED := Universal NER (CC BY-SA 4.0); Broad Twitter Corpus, WNUT 2017 and WikiGold (CC BY 4.0); \
	labels by dslim/bert-base-NER (MIT)
BACKBONE := T5-small (Apache-2.0): Raffel et al., Google; WordNet 3.0: Princeton University

# The bundle that teaches the shipped parser, and how many lines of each text it labels
# and the segmenter, the realizer and the writer learn from.
TEACHER ?= $(dir $(OUT))accurate
TAUGHT := forum-startups:28800 forum-beer-gadgets:9000 wikinews:5400 wikipedia:7200 \
	state-of-the-union:3600 dialogue-sgd:4500 tatoeba:12600 common-voice:2700 \
	childrens-stories:2700 questions-banking:1800 questions-squad:900 questions-wellformed:900
# For `make further`: the lines after those, and sentences of the paragraphs.
FURTHER := forum-startups:32900 forum-beer-gadgets:3300 wikinews:1800 wikipedia:9200 \
	state-of-the-union:3200 dialogue-sgd:2600 tatoeba:9200 common-voice:1900 \
	childrens-stories:1300 questions-banking:1300 questions-squad:1300 questions-wellformed:1400
FURTHER_PROSE := fiction:7800 abstracts-arxiv:10400 docs-kubernetes:4100 docs-rust-rfcs:10700 \
	docs-rust-book:2600 legal-us-code:4600 legal-opinions:2600 legal-site-policy:1200
FURTHER_CHAT := 10500
RUN_ON := forum-startups:60000 tatoeba:30000 dialogue-sgd:8000 forum-beer-gadgets:14000 \
	wikipedia:6000 questions-banking:3000 common-voice:3000
SEGMENTED := forum-startups:150000 forum-beer-gadgets:60000 tatoeba:70000 wikipedia:60000 \
	wikinews:20000 dialogue-sgd:25000 dialogue-taskmaster:10000 common-voice:10000 \
	state-of-the-union:10000 childrens-stories:10000 questions-banking:5000 questions-wellformed:5000
PROSE := fiction abstracts-arxiv legal-us-code legal-opinions legal-site-policy docs-kubernetes \
	docs-rust-book
REALIZED := tatoeba:190000 forum-startups:100000 wikipedia:80000 common-voice:35000 \
	state-of-the-union:17000 childrens-stories:17000 dialogue-sgd:15000 forum-beer-gadgets:13000 \
	questions-squad:11000 questions-wellformed:9000 wikinews:7000 questions-banking:6000
WRITTEN := tatoeba:20000 forum-startups:15000 wikipedia:15000 wikinews:5000 common-voice:4000 \
	forum-beer-gadgets:4000 questions-squad:4000 questions-wellformed:4000 state-of-the-union:3000 \
	childrens-stories:2000 dialogue-sgd:2000 questions-banking:2000
PAIRED := tatoeba-paraphrases:12000 paws-wiki:1000 spider:1000 advising:500 bible:500 \
	sgd-dialogue:500 sgd-x-intents:500
WORDNET ?= /usr/share/wordnet
TREEBANK = --train $(call FILE,ud/en_ewt-ud-train.conllu) \
	--dev $(call FILE,ud/en_ewt-ud-dev.conllu) \
	--credit "UD English EWT 2.16 (CC BY-SA 4.0): Silveira et al., Stanford University"

.PHONY: serve test test-all lint gpu-check install teacher accurate-part parser segmenter further \
	entities run-ons savae realizer writer

serve: $(VENV)/.serving
	$(BIN)/syntagma serve $(ARGS)

test: install
	$(PYTEST) -m "not slow" $(ARGS)

test-all: install
	$(PYTEST) $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

gpu-check: install
	$(BIN)/python -m benchmarks.gpu $(ARGS)

install: $(VENV)/.developing

teacher: $(TEACHER)/manifest.json

$(TEACHER)/manifest.json: | install
	$(BIN)/syntagma-train parser --recipe accurate $(TREEBANK) --out $(TEACHER) $(TEACHER_ARGS)

# What `syntagma pull accurate` ships: the teacher, without its encoder's published weights.
accurate-part: install teacher
	$(BIN)/python -m training.parser.packing $(TEACHER) \
		--revision e2da8e2f811d1448a5b465c236feacd80ffbac7b \
		--credit "RoBERTa (MIT): Liu et al., Facebook AI" $(ARGS)

parser: install teacher $(OUT).run/taught $(OUT).run/vectors.txt
	$(BIN)/syntagma-train parser --recipe distilled $(TREEBANK) --teacher $(TEACHER) \
		--unlabeled $(OUT).run/taught/*.txt --vectors $(OUT).run/vectors.txt $(SHIPPED) $(ARGS)

$(OUT).run/taught: PARTS = $(TAUGHT)
$(OUT).run/segmented: PARTS = $(SEGMENTED)
$(OUT).run/run-on: PARTS = $(RUN_ON)
$(OUT).run/realized: PARTS = $(REALIZED)
$(OUT).run/written: PARTS = $(WRITTEN)
$(OUT).run/paired: PARTS = $(PAIRED)
$(OUT).run/paired: KIND = pairs
$(addprefix $(OUT).run/,taught segmented run-on realized written paired):
	mkdir -p $@.partial
	for part in $(PARTS); do \
		xz -dcf $(DATA)/$(or $(KIND),text)/$${part%:*}.t* | head -n $${part#*:} > $@.partial/$${part%:*}.txt; \
		test -s $@.partial/$${part%:*}.txt || exit; \
	done
	mv $@.partial $@

$(OUT).run/vectors.txt: | install
	$(BIN)/syntagma-train vectors $(DATA)/text/*.txt* --out $@

segmenter: install $(OUT).run/segmented
	for file in $(PROSE); do \
		$(BIN)/python -m training.parser.prose $(DATA)/paragraphs/$$file.txt* --share 0.9 \
			> $(OUT).run/segmented/$$file.txt || exit; \
	done
	$(BIN)/syntagma-train parser --init $(OUT) --recipe segmenter $(TREEBANK) \
		--unlabeled $(OUT).run/segmented/*.txt --out $(OUT)-segmented --name en $(ARGS)
	cp -R $(OUT)-segmented/. $(OUT)

further: install teacher $(OUT).run/further
	$(BIN)/syntagma-train parser --init $(OUT) --recipe further $(TREEBANK) --teacher $(TEACHER) \
		--unlabeled $(OUT).run/further/*.txt --out $(OUT)-further --name en $(ARGS)
	cp -R $(OUT)-further/. $(OUT)

$(OUT).run/further: $(OUT).run/taught | install
	mkdir -p $@.partial
	for part in $(FURTHER); do \
		xz -dcf $(DATA)/text/$${part%:*}.t* | grep -vxFf $</$${part%:*}.txt \
			| head -n $${part#*:} > $@.partial/$${part%:*}.txt; \
	done
	for part in $(FURTHER_PROSE); do \
		$(BIN)/python -m training.parser.prose $(DATA)/paragraphs/$${part%:*}.t* --share 0.9 \
			| shuf -n $${part#*:} > $@.partial/$${part%:*}.txt; \
	done
	xz -dcf $(DATA)/paragraphs/chat-ubuntu.t* | head -n 100000 | awk 'NF >= 5' \
		| shuf -n $(FURTHER_CHAT) > $@.partial/chat-ubuntu.txt
	for file in $@.partial/*; do test -s $$file || exit; done
	mv $@.partial $@

run-ons: install $(OUT).run/run-on
	$(BIN)/syntagma-train run-ons $(TREEBANK) --unlabeled $(OUT).run/run-on/*.txt \
		$(subst --lang en,,$(SHIPPED)) $(ARGS)

entities: install $(OUT).run/model-labelled.iob2
	$(BIN)/syntagma-train entities --train $(call FILE,ner/en_ewt-ud-train.iob2) \
		--dev $(call FILE,ner/en_ewt-ud-dev.iob2) --unlabeled $(DATA)/text/*.txt* \
		--weak $(DATA)/ner/*.conll* $(OUT).run/model-labelled.iob2 \
		$(subst --lang en,,$(SHIPPED)) --credit "$(NAMED)" $(ARGS)

$(OUT).run/model-labelled.iob2: | install
	mkdir -p $(@D)
	$(BIN)/python -m training.entities.teacher $(DATA)/text/*.txt* $@

savae: install
	$(BIN)/syntagma-train select $(DATA)/text/*.txt* --out $(OUT).run/sentences
	$(BIN)/syntagma-train savae --train $(OUT).run/sentences/train.txt \
		--dev $(OUT).run/sentences/dev.txt $(SHIPPED) $(ARGS)

realizer: install $(OUT).run/realized
	$(BIN)/syntagma-train realizer --train $(OUT).run/realized/*.txt \
		--pairs $(call FILE,pairs/tatoeba-paraphrases.tsv) $(SHIPPED) $(ARGS)

writer: install $(OUT).run/written $(OUT).run/paired
	$(BIN)/syntagma-train writer --train $(OUT).run/written/*.txt \
		$(call FILE,ud/en_ewt-ud-train.conllu) --pairs $(OUT).run/paired/*.txt --wordnet $(WORDNET) \
		$(SHIPPED) --credit "$(BACKBONE)" $(ARGS)

$(BIN)/python:
	@$(PYTHON) service/platforms.py
	$(PYTHON) -m venv $(VENV)

$(VENV)/.serving: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

$(VENV)/.developing: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	touch $@ $(VENV)/.serving
