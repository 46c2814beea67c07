PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup run test lint paper analyze leaderboard

setup: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

run: setup
	$(BIN)/python scripts/train.py model=memnet hops=7 $(ARGS)

test: setup
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

PAPER := $(BIN)/python scripts/train.py -m hydra/launcher=joblib run_dir=outputs/paper \
	checkpoint=outputs/paper data=restaurant,laptop 'seed=range(5)'

paper: setup
	$(PAPER) experiment=paper_study $(ARGS)
	$(PAPER) experiment=paper vectors=glove.840B.300d $(ARGS)
	$(PAPER) model=majority,context_avg $(ARGS)
	$(BIN)/python benchmarks/paper.py outputs/paper docs/paper.md

analyze: setup
	$(BIN)/python scripts/train.py experiment=analyzer run_dir=outputs/sample-analyzer \
		checkpoint=checkpoints/sample-analyzer overwrite=true plots=false $(ARGS)
	$(BIN)/aspectum analyze checkpoints/sample-analyzer src/aspectum/data/sample/reviews.csv \
		-o outputs/sample-report
