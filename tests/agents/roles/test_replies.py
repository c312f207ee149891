import json

import pytest

from agents.providers.base import Reply
from agents.roles.replies import TEXT, InvalidReply, list_of, object_of, read_json, whole_number

SCHEMA = object_of({"note": TEXT, "score": whole_number(0, 100)})
ANSWER = '{"note": "Fine.", "score": 72}'
DRAFT = '{"note": "Weak.", "score": 15}'


def read(text, schema=SCHEMA, finish="complete", **saved):
    return read_json(Reply(text, finish, "m", **saved), schema)


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{ANSWER}\n```",
        f"<think>Maybe {DRAFT}? No, 70 or so.</think>\n\n{ANSWER}",
        f"Maybe {DRAFT}, or {{'score': \n</think>{ANSWER}",
        f"[THINK]{DRAFT}[/THINK]```json\n{ANSWER}\n```",
        f"<|channel|>analysis<|message|>{DRAFT}<|end|><|channel|>final<|message|>{ANSWER}",
        f"{ANSWER}\n<thinking>I nearly said {DRAFT}</thinking>",
        f"The scale is 0 to 100, so {{score}} is high:\n{ANSWER}\nI gave 72. I hope that helps!",
        '{"note": "Fine.", "score": "72"}',
        '{"note": "Fine.", "score": " 72 "}',
        '{"score": 72, "note": "Fine.", "score": 72}',
    ],
)
def test_an_answer_with_one_meaning_is_read(text):
    assert read(text) == {"note": "Fine.", "score": 72}


@pytest.mark.parametrize(
    "text",
    [
        f"{DRAFT}\n{ANSWER}",
        f"```json\n{DRAFT}\n```\nOr rather:\n```json\n{ANSWER}\n```",
        f"{DRAFT} Better: {{score: 15}}",
        f'{DRAFT} Better: {{"note": "Fine.", "score": 7',
        f"{DRAFT} On reflection, make that 72.",
        f'{{"draft": {DRAFT}, "final": ',
        f"[{DRAFT}, {ANSWER}]",
        f"<think>{DRAFT}</think>",
        f"<think>Let me try {DRAFT}",
        f"Let me try {DRAFT}</think>I cannot rate this.",
        '{"score": 15, "note": "Fine.", "score": 72}',
        "Score: 72",
        "",
        '{"a":' * 50_000,
        *(
            json.dumps({"note": "Fine.", "score": score})
            for score in [
                "72/100",
                "72%",
                "7.2",
                72.5,
                "70-75",
                "high",
                "",
                "720",
                True,
                None,
                [72],
            ]
        ),
    ],
    ids=lambda text: text[-40:],
)
def test_no_score_is_guessed(text):
    with pytest.raises(InvalidReply):
        read(text)


@pytest.mark.parametrize("finish", ["truncated", "refused"])
def test_an_unfinished_reply_is_not_read_even_if_it_looks_whole(finish):
    with pytest.raises(InvalidReply):
        read(ANSWER, finish=finish)


def test_what_a_text_says_is_left_alone():
    answer = {"note": '72 <think>{"score": 1}</think>', "score": 72}
    assert read(f"<think>Hm.</think>{json.dumps(answer)}") == answer
    assert read('{"note": "72", "score": 72}')["note"] == "72"


def test_choices_and_numbers_are_read_at_any_depth():
    choice = {"type": "string", "enum": ["A", "tie", "Ok", "OK"]}
    schema = object_of({"picks": list_of(choice, 5), "ranks": list_of(whole_number(1, 5), 3)})
    read_as = read('{"picks": ["a", "Tie ", "OK"], "ranks": ["2", 1]}', schema)
    assert read_as == {"picks": ["A", "tie", "OK"], "ranks": [2, 1]}
    for unclear in ("ok", "A or tie"):
        with pytest.raises(InvalidReply):
            read(json.dumps({"picks": [unclear], "ranks": [1]}), schema)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (f"<think></think>{ANSWER}", "It was not valid JSON."),
        ('{"note": "Fine.", "score": "72"}', "It did not fit the format at $.score"),
    ],
)
def test_a_saved_reply_whose_format_was_rejected_stays_rejected(text, problem):
    with pytest.raises(InvalidReply) as caught:
        read(text, problem=problem, replayed=True)
    assert str(caught.value) == problem
    assert read(text, problem="It had 40 words, and the limit is 35.", replayed=True)["score"] == 72


def test_a_saved_reply_that_was_accepted_stays_accepted():
    assert read('{"score": 15, "note": "Fine.", "score": 72}', replayed=True)["score"] == 72
