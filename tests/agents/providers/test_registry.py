import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from agents.providers.base import ModelSettings, ProviderError
from agents.providers.registry import PROVIDERS, build_provider, check_settings, with_defaults
from tests.loopback import Loopback

URL = "http://127.0.0.1:8080/v1"


def compatible(**changes):
    return ModelSettings("openai-compatible", **{"model_id": "m", "base_url": URL} | changes)


@pytest.mark.parametrize(
    "settings",
    [
        ModelSettings("anthropic"),
        ModelSettings("local", temperature=0),
        ModelSettings("rehearsal"),
        compatible(),
        compatible(base_url="https://[::1]:8443/v1/", key_env="LAB_2_API_KEY", temperature=2),
    ],
)
def test_workable_settings_pass_and_name_a_model(settings):
    check_settings(settings)
    assert with_defaults(settings).model_id


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (ModelSettings("oracle"), "no provider 'oracle'.*anthropic, openai-compatible"),
        (compatible(model_id=" "), "needs a model id"),
        (compatible(base_url=""), "needs a base URL"),
        (compatible(base_url="localhost:11434"), "http:// or https://"),
        (compatible(base_url="ftp://localhost"), "http:// or https://"),
        (compatible(base_url="http://"), "http:// or https://"),
        (compatible(base_url="http://localhost:port"), "http:// or https://"),
        (compatible(base_url="http://localhost/v1\n"), "http:// or https://"),
        (compatible(base_url="http://[::1"), "http:// or https://"),
        (ModelSettings("anthropic", temperature=0), "takes no temperature"),
        (ModelSettings("rehearsal", temperature=1), "takes no temperature"),
        (ModelSettings("local", base_url=URL), "no base URL or key"),
        (ModelSettings("local", key_env="A_KEY"), "no base URL or key"),
        (compatible(temperature=-0.1), "between 0 and 2"),
        (compatible(temperature=float("nan")), "between 0 and 2"),
        (compatible(max_tokens=0), "at least 1"),
        (compatible(timeout_seconds=0), "above 0"),
    ],
)
def test_hopeless_settings_name_the_cause(settings, cause):
    with pytest.raises(ValueError, match=cause):
        check_settings(settings)
    with pytest.raises(ProviderError, match=cause):
        build_provider(settings)


@pytest.mark.parametrize(
    "changes",
    [
        {"key_env": "sk-ant-7731-made-up"},
        {"key_env": "gsk_madeUp7731"},
        {"key_env": "MADEUP7731MADEUP7731ABCD"},
        {"base_url": "http://me:7731@localhost/v1"},
        {"base_url": "http://localhost/v1?key=7731"},
    ],
)
def test_a_pasted_secret_is_refused_and_not_repeated(changes):
    with pytest.raises(ValueError, match="environment variable") as caught:
        check_settings(compatible(**changes))
    assert "7731" not in str(caught.value)


def test_defaults_fill_only_blanks():
    filled = with_defaults(ModelSettings("anthropic", model_id="chosen"))
    assert (filled.model_id, filled.key_env) == ("chosen", PROVIDERS["anthropic"].default_key_env)


def test_threads_share_one_provider_per_settings():
    with Loopback(str) as server, ThreadPoolExecutor(8) as pool:
        built = list(pool.map(build_provider, [compatible(base_url=server.url)] * 8))
        other = build_provider(compatible(base_url=server.url, max_tokens=9))
    assert all(provider is built[0] for provider in built)
    assert other is not built[0]


@pytest.mark.parametrize("provider", ["anthropic", "openai-compatible"])
def test_a_missing_or_mangled_key_is_named_and_can_be_put_right(provider, monkeypatch):
    with Loopback(str) as server:
        settings = ModelSettings(provider, "m", server.url, key_env="LATE_KEY")
        monkeypatch.delenv("LATE_KEY", raising=False)
        with pytest.raises(ProviderError, match="LATE_KEY is not set"):
            build_provider(settings)
        monkeypatch.setenv("LATE_KEY", "made-up\n7731")
        with pytest.raises(ProviderError, match="LATE_KEY holds a space") as caught:
            build_provider(settings)
        assert "7731" not in str(caught.value)
        monkeypatch.setenv("LATE_KEY", "made-up-7731\n")
        assert build_provider(settings) is build_provider(settings)


def test_a_missing_models_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.delitem(sys.modules, "agents.providers.local.model", raising=False)
    monkeypatch.setitem(sys.modules, "llguidance", None)
    with pytest.raises(ProviderError, match="make install-models"):
        build_provider(ModelSettings("local", "never/loaded"))


def test_checking_settings_loads_nothing_heavy():
    script = """
import sys
import agents.providers.retry
from agents.providers.registry import ModelSettings, check_settings
for name in ("anthropic", "local"):
    check_settings(ModelSettings(name))
print(sorted({"anthropic", "django", "openai", "torch"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
