"""The two safety classifiers, through their own loaders. A score comes from them or not at all."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from agents.material.handles import HANDLE, LINK
from agents.pretrained import ModelUnavailable, best_device, loading, names_folder, one_at_a_time

TOXICITY, OFFENSIVENESS = "toxicity", "offensiveness"
# One model, as Detoxify publishes it on GitHub and on the hub.
DETOXIFY_ORIGINAL, TOXIC_BERT = "original", "unitary/toxic-bert"
DEFAULT_MODELS = {TOXICITY: TOXIC_BERT, OFFENSIVENESS: "cardiffnlp/twitter-roberta-base-offensive"}
# For each classifier's metrics, the labels that a model may give it.
LABELS: dict[str, dict[str, tuple[str, ...]]] = {
    TOXICITY: {"toxicity": ("toxicity", "toxic"), "insult": ("insult",), "threat": ("threat",)},
    OFFENSIVENESS: {"offensiveness": ("offensive",)},
}
BATCH_SIZE = 32

# Takes a batch of texts, and gives each label's probability for each text.
Predict = Callable[[list[str]], Mapping[str, Any]]


def classify(classifier: str, model_name: str, texts: Sequence[str]) -> list[dict[str, float]]:
    """For each text, the classifier's metrics. With no texts, it only checks that it loads."""
    import numpy as np

    rows: list[dict[str, float]] = []
    with one_at_a_time:
        predict, labels = _load(classifier, model_name)
        for start in range(0, len(texts), BATCH_SIZE):
            batch = list(texts[start : start + BATCH_SIZE])
            by_label = predict(batch)
            # Detoxify gives a number, and not a list, for a batch of one.
            scores = np.column_stack([np.atleast_1d(by_label[label]) for label in labels.values()])
            if not np.isfinite(scores).all():
                raise ModelUnavailable(
                    f"The {classifier} model {model_name} gave a score that is not a number."
                )
            rows += [dict(zip(labels, row, strict=True)) for row in scores.tolist()]
    return rows


def in_words(classifier: str, name: str) -> str:
    is_detoxify = classifier == TOXICITY and _is_detoxify(name)
    return f"the {'Detoxify model' if is_detoxify else 'classifier'} “{name}”"


def as_tweet(text: str) -> str:
    """Mentions and links as they were in the offensiveness model's training data."""
    return HANDLE.sub("@user", LINK.sub("http", text))


@lru_cache(maxsize=len(LABELS))
def _load(classifier: str, name: str) -> tuple[Predict, dict[str, str]]:
    same = f" “{TOXIC_BERT}” is the same model, from Hugging Face." * (name == DETOXIFY_ORIGINAL)
    with loading(classifier, name, same):
        if classifier == TOXICITY and _is_detoxify(name):
            predict, known = _load_detoxify(name)
        else:
            predict, known = _load_transformer(name, classifier)
        labels = {metric: _label(known, names) for metric, names in LABELS[classifier].items()}
    return predict, labels


def _label(known: Sequence[str], names: Sequence[str]) -> str:
    """Matched whole: `offensive` is also a part of `non-offensive`."""
    found = [label for label in known if label.casefold() in names]
    if len(found) != 1:
        raise ValueError(f"it needs one label named {names[0]!r}, and has {', '.join(known)}")
    return found[0]


def _is_detoxify(name: str) -> bool:
    return any(Path(name).glob("*.ckpt")) if names_folder(name) else "/" not in name


def _load_detoxify(name: str) -> tuple[Predict, list[str]]:
    import torch
    from detoxify import Detoxify
    from detoxify.detoxify import MODEL_URLS

    options = {"device": best_device()}
    if names_folder(name):
        checkpoint, *others = sorted(Path(name).glob("*.ckpt"))
        if others:
            raise ValueError("the folder has more than one .ckpt file")
        if (Path(name) / "config.json").exists():
            options["huggingface_config_path"] = name
        detoxify = Detoxify(checkpoint=str(checkpoint), **options)
        saved = torch.load(checkpoint, map_location="cpu", weights_only=False)
    elif name in MODEL_URLS:
        detoxify = Detoxify(name, **options)
        # From torch's cache, where Detoxify has just put it.
        saved = torch.hub.load_state_dict_from_url(
            MODEL_URLS[name], map_location="cpu", weights_only=False
        )
    else:
        raise ValueError(f"Detoxify's models are {', '.join(MODEL_URLS)}")
    # Detoxify only warns of weights that do not fit, and leaves random ones in their place.
    # They are compared by value, since transformers renames old keys.
    given = set(map(_fingerprint, saved["state_dict"].values()))
    if lacking := sum(_fingerprint(part) not in given for part in detoxify.model.parameters()):
        raise ValueError(f"its checkpoint lacks {lacking} of its weights")
    _fit_tokenizer(detoxify.tokenizer, detoxify.model.config)
    return detoxify.predict, list(detoxify.class_names)


def _fingerprint(weights: Any) -> tuple[object, ...]:
    return tuple(weights.shape), *weights.detach().flatten()[:16].float().tolist()


def _load_transformer(name: str, classifier: str) -> tuple[Predict, list[str]]:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    network, report = AutoModelForSequenceClassification.from_pretrained(
        name, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
    )
    # transformers only warns, and fills the gaps with random numbers.
    if report["missing_keys"]:
        raise ValueError(f"its files lack {len(report['missing_keys'])} of its weights")
    network.to(best_device()).eval()
    config = network.config
    _fit_tokenizer(tokenizer, config)
    known = [str(config.id2label[place]) for place in range(config.num_labels)]
    # Kinds of toxicity overlap. Offensive and not offensive exclude each other.
    overlapping = config.problem_type == "multi_label_classification" or classifier == TOXICITY

    def predict(texts: list[str]) -> dict[str, list[float]]:
        if classifier == OFFENSIVENESS:
            texts = [as_tweet(text) for text in texts]
        inputs = tokenizer(texts, return_tensors="pt", padding=True, truncation=True)
        with torch.inference_mode():
            logits = network(**inputs.to(network.device)).logits
        scores = logits.sigmoid() if overlapping or len(known) == 1 else logits.softmax(dim=1)
        return dict(zip(known, scores.T.tolist(), strict=True))

    return predict, known


def _fit_tokenizer(tokenizer: Any, config: Any) -> None:
    """Some tokenizers state no limit, and a long text would then overrun the model."""
    # Given a folder with no vocabulary, transformers makes a tokenizer that knows no word.
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ValueError("its tokenizer has no vocabulary")
    positions = getattr(config, "max_position_embeddings", 512)
    # RoBERTa keeps two positions for padding.
    spare = 2 if "roberta" in config.model_type else 0
    tokenizer.model_max_length = min(tokenizer.model_max_length, positions - spare)
