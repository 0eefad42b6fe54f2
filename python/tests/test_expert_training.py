"""The script that trains expert writes weights that the program reads."""

import importlib
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

import kinarow


def test_a_fitted_network_learns_its_examples_and_plays(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    examples, training = map(importlib.import_module, ["expert_examples", "train_expert"])
    # In each example one cell would make an open three. It is the best move, and whoever has it wins.
    records = np.zeros(400, examples.RECORD)
    rows = np.arange(len(records))
    records["best"] = rows % 100
    records["score"] = rows % 2
    records["state"][:, :100] = examples.CANDIDATE
    records["shapes"][rows, 1 - rows % 2, records["best"]] = 11
    records.tofile(tmp_path / "examples")
    torch.manual_seed(1)
    weights = {}
    training.train(training.Round(5, "freestyle", 0, 0, 150, 0.02), [tmp_path / "examples"], weights)

    network = training.Network(5)
    network.load_state_dict({name.removeprefix("k5.freestyle."): part for name, part in weights.items()})
    batch = examples.Batch.of(records, examples.counted(5)[examples.PATTERN_OF_SHAPES], len(records))
    assert all(loss < 0.1 for loss in training.losses(network, batch))

    save_file(weights, tmp_path / "own.safetensors", training.HEADER)
    own = f'expert:nodes=200:weights="{tmp_path / "own.safetensors"}"'
    game = kinarow.Game(size=9, moves="a1 e5 a3 f5 a5 g5 a7 h5 d5")
    assert str(game.ask(own)) == str(game.ask("expert"))
    with pytest.raises(Exception, match="no network for k = 4"):
        kinarow.Game(size=9, k=4).ask(own)
