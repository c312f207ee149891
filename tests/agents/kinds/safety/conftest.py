"""Tiny classifiers in the real formats. Their scores mean nothing."""

import importlib.util

import pytest

from agents.checks import classifiers
from tests.requirements import require

SPECIAL_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
WORDS = ["version", "1", "2", "no", "moon", "rock", "cheese", "@", "user", "http"]
VOCABULARY = SPECIAL_TOKENS + WORDS
DETOXIFY_CLASSES = ["toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate"]


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    require(importlib.util.find_spec("detoxify"), "needs: make install-models")
    # No test may fetch the real weights.
    monkeypatch.setattr("detoxify.detoxify.MODEL_URLS", {})
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    yield TinyModels(tmp_path)
    classifiers._load.cache_clear()


class TinyModels:
    def __init__(self, folder):
        self.folder = folder

    def classifier(self, name, labels, biases=None):
        """A folder for transformers. With `biases`, those are its logits for any text."""
        import torch
        from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

        torch.manual_seed(0)
        config = BertConfig(
            vocab_size=len(VOCABULARY),
            hidden_size=8,
            num_hidden_layers=1,
            num_attention_heads=1,
            intermediate_size=8,
            max_position_embeddings=32,
            initializer_range=0.5,
            id2label=dict(enumerate(labels)),
        )
        self.network = BertForSequenceClassification(config).eval()
        if biases is not None:
            self.network.classifier.weight.data.zero_()
            self.network.classifier.bias.data = torch.tensor(biases, dtype=torch.float32)
        self.tokenizer = BertTokenizer({word: place for place, word in enumerate(VOCABULARY)})
        folder = self.folder / name
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        return folder

    def detoxify(self, biases=None, rename=lambda key: key):
        """A folder with a checkpoint, laid out as Detoxify's own are."""
        import torch

        folder = self.classifier("detoxify", DETOXIFY_CLASSES, biases)
        (folder / "model.safetensors").unlink()
        architecture = {
            "model_type": str(folder),
            "model_name": "BertForSequenceClassification",
            "tokenizer_name": "BertTokenizer",
            "num_classes": len(DETOXIFY_CLASSES),
        }
        config = {
            "dataset": {"args": {"classes": DETOXIFY_CLASSES}},
            "arch": {"args": architecture},
        }
        weights = {rename(key): value for key, value in self.network.state_dict().items()}
        torch.save({"config": config, "state_dict": weights}, folder / "tiny.ckpt")
        return folder

    def logits(self, text):
        """Of the last model made, by a plain forward pass."""
        return self.network(**self.tokenizer(text, return_tensors="pt")).logits[0].detach()
