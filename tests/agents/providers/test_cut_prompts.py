"""The alarm for a cut prompt. The contract with Ollama is in test_real_servers.py."""

import pytest

from agents.providers.base import Reply
from agents.providers.http.cut_prompts import was_cut
from tests.agents.providers.samples import make_request, prose

# Each with fewer tokens than XLM-RoBERTa's tokenizer needs, which is thrifty in these scripts.
SENTENCES = {
    "Fish learn where their food comes from and they go there. ": 11,
    "Рыбы запоминают, где появляется корм, и приплывают туда. ": 9,
    "تتذكر الأسماك مكان الطعام وتعود إليه كل يوم. ": 8,
    "मछलियाँ याद रखती हैं कि खाना कहाँ मिलता है। ": 9,
    "金鱼能够记住食物出现的地方、并且每天回到那里。": 10,
    "金魚は餌がもらえる場所を覚えていて、毎日そこに集まります。": 11,
    "ปลาทองจำได้ว่าอาหารอยู่ที่ไหนและกลับมาที่นั่นทุกวัน ": 9,
}


def alarm(prompt, tokens, context=None):
    reply = Reply("{}", "complete", "m", tokens)
    return was_cut(make_request(system="", user=prompt), reply, context)


@pytest.mark.parametrize(("sentence", "tokens"), SENTENCES.items())
def test_a_thrifty_count_passes_and_a_third_of_it_does_not(sentence, tokens):
    assert not alarm(sentence * 300, tokens * 300)
    assert alarm(sentence * 300, tokens * 100)


@pytest.mark.parametrize("filler", ["哈", "ha", "ha ", "!", " ", "\n", "- ", ". ", "😂", "ๆ", "=-"])
def test_repetitive_text_may_take_very_few_tokens(filler):
    assert not alarm(prose(600) + filler * 20_000, 650)


@pytest.mark.parametrize("tokens", [0, 1])
def test_a_server_that_does_not_count_raises_no_alarm(tokens):
    assert not alarm(prose(5000), tokens)


def test_half_the_context_is_a_cut_only_for_a_prompt_that_could_fill_it():
    assert alarm("Wasserschutzgebiete " * 900, 2050, 4096)
    assert alarm("金鱼能够记住食物出现的地方。" * 400, 2050, 4096)
    assert not alarm(prose(1700), 2050, 4096)


def test_a_server_may_hold_more_than_its_profile_says():
    assert not alarm(prose(4000), 5000, 4096)
