PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: setup run test lint paper analyze general general-graph leaderboard

setup: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv --clear .venv
	PYTHONPATH=src $(BIN)/python -m aspectum.install_gensim & \
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]" && wait $$!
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
	$(BIN)/aspectum analyze src/aspectum/data/sample/reviews.csv -o outputs/sample-report $(ARGS)

general: setup
	$(BIN)/python scripts/general $(ARGS)

general-graph: setup
	$(BIN)/python scripts/general --only graph

BOARD := $(BIN)/python scripts/train.py -m run_dir=outputs/leaderboard \
	checkpoint=checkpoints/leaderboard $(ARGS)
ABLATE := $(BIN)/python scripts/train.py -m run_dir=outputs/ablation checkpoint=checkpoints/ablation \
	model=memnet_plus data=laptop seed=0,1 $(ARGS)
PRECISION ?= bf16-mixed
MINILM := model=memnet_encoder,encoder_pair model.encoder=sentence-transformers/all-MiniLM-L6-v2 \
	model.encoder_rate=1e-4 trainer.precision=$(PRECISION)
teacher = model.teacher=$$(dirname $$(grep -l roberta-base \
	checkpoints/leaderboard/memnet_encoder-$(1)-*-seed0-*/model.json))

leaderboard: setup
	$(BOARD) model=majority,logreg data=restaurant,laptop,twitter,mams
	$(BOARD) model=memnet,lstm,td_lstm,ram,memnet_plus data=restaurant,laptop 'seed=range(5)'
	$(BOARD) model=memnet,lstm,td_lstm,ram data=twitter,mams
	$(BOARD) model=memnet_plus data=twitter,mams epochs=6
	$(BOARD) model=memnet_encoder trainer.precision=$(PRECISION) data=restaurant,laptop 'seed=range(3)'
	$(BOARD) $(MINILM) data=restaurant,laptop
	$(BOARD) $(MINILM) data=twitter,mams epochs=2
	$(BOARD) experiment=distil 'seed=range(5)' data=restaurant $(call teacher,restaurant) \
		data.unlabelled=mams
	$(BOARD) experiment=distil 'seed=range(5)' data=laptop $(call teacher,laptop) \
		data.extra=restaurant data.unlabelled=$$ASPECTUM_DATA/amazon_baby/amazon_baby.first4213.csv
	for change in hops=1 model.attention.barriers=false model.attention.positions=false \
		model.augment.join=0 model.augment.reverse=0 model.consistency=0; \
		do $(ABLATE) $$change || exit 1; done
	$(BIN)/python benchmarks/leaderboard.py outputs/leaderboard outputs/ablation docs/leaderboard.md
