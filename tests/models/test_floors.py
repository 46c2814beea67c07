"""Each network's dev score after a short training on public data.

A floor lies a few points under the score of seed 0. On MAMS a network that ignores the aspect
gets about 0.52.
"""

import pytest

import aspectum

LSTM = "data=mams epochs=2 model.hidden=32 model.learning_rate=0.005 model.averaging=0"
EXTRACTOR = "epochs=5 model.hidden=32 model.learning_rate=0.01 model.averaging=0"
ENCODER = "epochs=1 model.frozen_layers=4 model.encoder_rate=0.0005 model.learning_rate=0.002"
FLOORS = {
    "model=context_avg data=mams epochs=3": 0.6,
    "model=memnet data=mams epochs=4": 0.66,
    f"model=lstm {LSTM} data=laptop epochs=10 patience=9 monitor=accuracy model.dropout=0.1": 0.6,
    f"model=td_lstm {LSTM}": 0.69,
    f"model=ram {LSTM}": 0.61,
    f"model=memnet_plus {LSTM} model.consistency=0": 0.68,
    f"experiment=triplets {EXTRACTOR}": 0.3,
    f"experiment=categories {EXTRACTOR}": 0.62,
    f"model=memnet_encoder data=aste_14lap {ENCODER}": 0.72,
    f"model=encoder_pair data=aste_14lap {ENCODER} model.frozen_layers=5": 0.66,
    f"experiment=triplets model=extractor_encoder {ENCODER}": 0.42,
}


@pytest.mark.parametrize(
    "settings", FLOORS, ids=lambda each: "-".join(each.split()[:2]).replace("model=", "")
)
def test_a_network_reaches_its_floor(shared_data, settings, request):
    overrides = dict(each.split("=") for each in settings.split())
    if "encoder" in settings:
        overrides["model.encoder"] = request.getfixturevalue("minilm")
    else:
        overrides["vectors"] = "learned"
    dev = aspectum.train(*map("=".join, overrides.items()), "plots=false").metrics["dev"]
    score = dev.get("f1") or dev["accuracy"]
    assert score > FLOORS[settings]
