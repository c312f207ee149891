from agents.models import ModelProfile
from cnstudy.demo.content import prepare_demo


def test_the_demo_offers_a_profile_for_each_key_that_it_finds(db, monkeypatch):
    keys = {"ANTHROPIC_API_KEY": " ", "GROQ_API_KEY": "made-up", "GEMINI_API_KEY": "made-up"}
    for name, key in keys.items():
        monkeypatch.setenv(name, key)
    assert prepare_demo(False).models == prepare_demo(False).models == ["groq", "gemini"]
    assert dict(ModelProfile.objects.values_list("name", "key_env")) == {
        "gemini": "GEMINI_API_KEY",
        "groq": "GROQ_API_KEY",
        "rehearsal": "",
    }
