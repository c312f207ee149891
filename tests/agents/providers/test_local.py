import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

from agents.providers.base import ModelSettings, ProviderError
from agents.providers.registry import build_provider
from tests.agents.providers.samples import EVALUATOR, PICKS, RATING, make_request, record
from tests.requirements import require

pytestmark = pytest.mark.local_model

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# Two are enough to show their order, and each takes seconds to write about.
KPIS = ("persuasiveness", "emotional-engagement")


@pytest.fixture(scope="module", autouse=True)
def _models_extra():
    present = all(map(find_spec, ["llguidance", "torch", "transformers"]))
    require(present, "the models extra is not installed")


def local(model=MODEL, **changes):
    return build_provider(ModelSettings("local", str(model), **changes))


@pytest.fixture(scope="module")
def random_model(tmp_path_factory):
    """A tiny model with random weights, no chat template and a context of 96 tokens."""
    import torch
    from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel

    folder = tmp_path_factory.mktemp("random")
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    tokenizer.chat_template = None
    tokenizer.save_pretrained(folder)
    config = GPT2Config(vocab_size=len(tokenizer), n_positions=96, n_embd=8, n_layer=1, n_head=1)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        GPT2LMHeadModel(config).save_pretrained(folder)
    return folder


@pytest.fixture
def folder(random_model, tmp_path):
    """A copy to change."""
    return shutil.copytree(random_model, tmp_path / "model")


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_an_evaluator_reply_fits_its_schema():
    schema = record(**dict.fromkeys(KPIS, RATING))
    reply = local().complete(make_request(schema=schema, max_words=3))
    assert (reply.finish, reply.model) == ("complete", MODEL)
    ratings = json.loads(reply.text)
    assert tuple(ratings) == KPIS
    for rating in ratings.values():
        assert rating["score"] in range(101)
        for points in (rating["good"], rating["bad"]):
            assert 1 <= len(points) <= 3
            assert all(1 <= len(point.split()) <= 3 for point in points)


def test_a_mediator_reply_fits_its_schema():
    schema = record(**dict.fromkeys(KPIS, PICKS))
    picks = json.loads(local().complete(make_request(schema=schema)).text)
    for kpi in KPIS:
        assert [n in range(1, 13) for n in picks[kpi]["good"]] == [True] * 3
        assert [n in range(1, 8) for n in picks[kpi]["bad"]] == [True] * 3


def test_greedy_decoding_agrees_with_transformers_own():
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    request = make_request()
    reply = local(temperature=0, max_tokens=14).complete(request)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    turns = [
        {"role": "system", "content": request.system},
        {"role": "user", "content": request.user},
    ]
    prompt = tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_dict=False)
    # The grammar chose the opening; from there on, the model's own choices are allowed.
    written = tokenizer.encode(reply.text)
    network = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    expected = network.generate(
        torch.tensor([prompt + written[:5]]), do_sample=False, max_new_tokens=9
    )
    assert expected[0].tolist() == prompt + written
    assert (reply.finish, reply.input_tokens, reply.output_tokens) == ("truncated", len(prompt), 14)


def test_the_seed_alone_decides_the_reply_even_across_threads():
    import torch

    provider = local(temperature=1.5)
    state = torch.get_rng_state()
    requests = [make_request(seed=seed, max_words=4) for seed in (1, 2**70, 1)]
    with ThreadPoolExecutor(3) as pool:
        first, other, again = pool.map(provider.complete, requests)
    assert first == again
    assert first.text != other.text
    assert torch.equal(state, torch.get_rng_state())


def test_even_a_random_model_from_a_folder_finishes_validly(random_model):
    for seed in range(20):
        reply = local(random_model).complete(make_request(seed=seed, max_words=3))
        assert reply.finish == "complete"
        assert 1 <= len(json.loads(reply.text)["reply"].split()) <= 3


def test_a_reply_that_fills_the_context_is_truncated(random_model):
    reply = local(random_model).complete(make_request(schema=EVALUATOR))
    assert (reply.finish, reply.input_tokens + reply.output_tokens) == ("truncated", 96)


def test_a_prompt_longer_than_the_context_is_refused():
    with pytest.raises(ProviderError, match=r"holds 8192.*Shorten the prompt"):
        local().complete(make_request(user="word " * 9000))


def test_a_template_without_a_system_turn_still_gets_the_system_text(folder):
    (folder / "chat_template.jinja").write_text(
        "{% if messages[0].role == 'system' %}{{ raise_exception('No system turn') }}{% endif %}"
        "{{ messages[0].content }}"
    )
    reply = local(folder, max_tokens=1).complete(make_request(system="a" + " a" * 49, user="b"))
    assert reply.input_tokens > 50


def test_a_schema_that_cannot_be_enforced_is_an_error(random_model):
    impossible = record(score={"type": "integer", "minimum": 2, "maximum": 1})
    with pytest.raises(ProviderError, match="generator's reply format"):
        local(random_model).complete(make_request(schema=impossible))


def test_an_empty_folder_cannot_be_loaded(tmp_path):
    with pytest.raises(ProviderError, match="could not be loaded"):
        local(tmp_path)


def test_missing_weights_are_not_made_up(folder):
    edit_config(folder, n_layer=2)
    with pytest.raises(ProviderError, match=r"lack \d+ of its weights"):
        local(folder)


def test_a_models_own_code_is_never_run(folder):
    (folder / "custom.py").write_text(f"open({str(folder / 'ran')!r}, 'w').close()")
    classes = {"AutoConfig": "custom.Config", "AutoModelForCausalLM": "custom.Model"}
    edit_config(folder, model_type="custom", auto_map=classes)
    with pytest.raises(ProviderError, match="custom code"):
        local(folder)
    assert not (folder / "ran").exists()
