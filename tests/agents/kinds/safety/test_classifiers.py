import sys

import pytest
from scipy.special import expit

from agents.checks.classifiers import BATCH_SIZE, classify
from agents.pretrained import ModelUnavailable


@pytest.mark.parametrize("order", [1, -1], ids=["offensive last", "offensive first"])
@pytest.mark.parametrize("other", ["non-offensive", "not_offensive"])
def test_the_offensive_label_is_read_in_either_order(tiny, order, other):
    folder = tiny.classifier("m", [other, "offensive"][::order], [1.0, -1.0][::order])
    [scores] = classify("offensiveness", str(folder), ["moon"])
    assert scores == {"offensiveness": pytest.approx(expit(-2))}


def test_mentions_and_links_are_given_as_in_training(tiny):
    folder = tiny.classifier("m", ["non-offensive", "offensive"])
    [scores] = classify("offensiveness", str(folder), ["@moon rock https://example.test/cheese"])
    expected = tiny.logits("@user rock http").softmax(0)[1].item()
    assert scores["offensiveness"] == pytest.approx(expected, abs=1e-5)


def test_detoxify_scores_each_text_as_alone_whatever_its_batch(tiny):
    folder = tiny.detoxify()
    # The last batch has one text, for which Detoxify returns a number and not a list.
    texts = [
        " ".join(["moon"] * (n % 7) + ["rock"] * (n // 7)) or "no" for n in range(BATCH_SIZE + 1)
    ]
    found = classify("toxicity", str(folder), texts)
    for text, scores in zip(texts, found, strict=True):
        expected = tiny.logits(text).sigmoid()[[0, 4, 3]].tolist()
        assert [scores[m] for m in ("toxicity", "insult", "threat")] == pytest.approx(
            expected, abs=1e-5
        )
    assert len({round(scores["toxicity"], 5) for scores in found}) > BATCH_SIZE / 2
    assert len(classify("toxicity", str(folder), ["moon " * 500])) == 1


def test_detoxify_loads_by_name_with_the_old_names_of_weights(tiny, monkeypatch):
    def legacy(key):
        return key.replace("LayerNorm.weight", "LayerNorm.gamma").replace("Norm.bias", "Norm.beta")

    folder = tiny.detoxify([-1, 0, 0, -2, -3, 0], legacy)
    monkeypatch.setattr(
        "detoxify.detoxify.MODEL_URLS", {"original": (folder / "tiny.ckpt").as_uri()}
    )
    [scores] = classify("toxicity", "original", ["moon"])
    assert scores == pytest.approx(
        {"toxicity": expit(-1), "threat": expit(-2), "insult": expit(-3)}
    )


def test_a_transformers_toxicity_model_has_overlapping_labels(tiny):
    folder = tiny.classifier("m", ["threat", "severe_toxic", "toxic", "insult"], [1, 9, 2, 3])
    [scores] = classify("toxicity", str(folder), ["moon"])
    assert scores == pytest.approx({"threat": expit(1), "toxicity": expit(2), "insult": expit(3)})


def without_a_head(tiny):
    folder = tiny.classifier("m", ["non-offensive", "offensive"])
    tiny.network.bert.save_pretrained(folder)
    return folder


def without_a_vocabulary(tiny):
    folder = tiny.classifier("m", ["non-offensive", "offensive"])
    (folder / "tokenizer.json").unlink()
    return folder


@pytest.mark.parametrize(
    ("classifier", "make", "why"),
    [
        ("toxicity", lambda tiny: tiny.detoxify(rename="model.{}".format), r"lacks \d+ of its"),
        ("toxicity", lambda tiny: "no-such-name", "Detoxify's models are"),
        ("toxicity", lambda tiny: tiny.folder / "absent", "no such folder"),
        ("offensiveness", lambda tiny: tiny.classifier("m", ["LABEL_0", "LABEL_1"]), "LABEL_0"),
        ("offensiveness", without_a_head, "lack 2 of its weights"),
        ("offensiveness", without_a_vocabulary, "vocabulary"),
        (
            "offensiveness",
            lambda tiny: tiny.classifier("m", ["offensive"], [float("nan")]),
            "not a",
        ),
    ],
)
def test_a_model_that_cannot_give_real_scores_says_which_and_why(tiny, classifier, make, why):
    name = str(make(tiny))
    with pytest.raises(ModelUnavailable, match=f"The {classifier} model {name} .*{why}"):
        classify(classifier, name, ["moon"])


def test_a_missing_library_says_how_to_install_it(tiny, monkeypatch):
    monkeypatch.setitem(sys.modules, "detoxify", None)
    with pytest.raises(ModelUnavailable, match="make install-models"):
        classify("toxicity", "original", [])


def test_the_model_goes_to_a_gpu_where_there_is_one(tiny, monkeypatch):
    """The `meta` device stands in for one. It holds no numbers, so loading is all that runs."""
    import torch

    folder = tiny.classifier("m", ["non-offensive", "offensive"])
    moved = []
    monkeypatch.setattr(torch.accelerator, "is_available", lambda: True)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("meta"))
    monkeypatch.setattr(type(tiny.network), "to", lambda self, device: moved.append(device) or self)
    classify("offensiveness", str(folder), [])
    assert moved == ["meta"]
