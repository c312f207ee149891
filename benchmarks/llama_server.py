"""Refine on a real llama.cpp server with SmolLM2: python -m benchmarks.llama_server SERVER

It converts the model, checks that llama.cpp continues a text as transformers does, and then runs
two iterations by the product's own commands, in a context of 4,096 tokens. Nothing is resumed.
"""

import argparse
import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import torch
import yaml
from huggingface_hub import snapshot_download
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.scratch import KEPT, MISSED, ROOT, cnstudy, environment_for
from benchmarks.smollm_gguf import convert
from tests.agents.runs.servers import free_port

TOPIC = "everyday-myths"
CONTEXT, ITERATIONS = 4096, 2
GREEDY_PROMPT, GREEDY_TOKENS = "Explain why 7 days make a week, and not 10.", 32
START_SECONDS = 120


@contextmanager
def serving(program: str, weights: Path, threads: int, log: Path) -> Iterator[httpx.Client]:
    port = free_port()
    options = {"model": weights, "host": "127.0.0.1", "port": port, "threads": threads}
    options |= {"ctx-size": CONTEXT, "parallel": 1}
    flags = [str(each) for name, value in options.items() for each in (f"--{name}", value)]
    with (
        log.open("w") as output,
        subprocess.Popen([program, *flags], stdout=output, stderr=output) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False) as client,
    ):
        try:
            deadline = time.monotonic() + START_SECONDS
            while not _is_ready(client):
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"llama-server did not start:\n{log.read_text()[-2000:]}")
                time.sleep(0.5)
            yield client
        finally:
            process.terminate()


def _is_ready(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/health").is_success
    return False


def agrees_with_transformers(client: httpx.Client, source: Path) -> bool:
    """Through the chat template and the tokenizer too, so that a fault in either shows."""
    messages = [{"role": "user", "content": GREEDY_PROMPT}]
    tokenizer = AutoTokenizer.from_pretrained(source)
    model = AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)
    prompt = tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, return_tensors="pt"
    )
    length = prompt["input_ids"].shape[1]
    written = model.generate(**prompt, do_sample=False, max_new_tokens=GREEDY_TOKENS)[0, length:]
    expected = tokenizer.decode(written, skip_special_tokens=True)
    body = {"messages": messages, "temperature": 0, "max_tokens": GREEDY_TOKENS}
    reply = client.post("/v1/chat/completions", json=body).raise_for_status().json()
    found, counted = reply["choices"][0]["message"]["content"], reply["usage"]["prompt_tokens"]
    print(f"transformers, after {length} tokens: {expected!r}")
    print(f"llama.cpp, after {counted} tokens: {found!r}", flush=True)
    return (found, counted) == (expected, length)


def refine(folder: Path, url: str, options: argparse.Namespace) -> None:
    topic = yaml.safe_load((ROOT / "fixtures" / "topics" / f"{TOPIC}.yaml").read_text())
    del topic["panels"][1:], topic["panels"][0]["personas"][options.personas :]
    (folder / "topic.yaml").write_text(yaml.safe_dump(topic))
    cnstudy(folder, "load_topic", folder / "topic.yaml")
    profile = (
        f"smol --provider openai-compatible --model-id {options.model} --base-url {url} "
        f"--context-tokens {CONTEXT} --max-tokens 700 --concurrency 1 --timeout 900"
    )
    cnstudy(folder, "add_model", *profile.split())
    launch = (
        f"refine --topic {TOPIC} --model smol --kpi persuasiveness --iterations {ITERATIONS} "
        f"--no-confirm --seed {options.seed} --foreground"
    )
    claims = [f"--claim={key}" for key in range(1, options.claims + 1)]
    command = [sys.executable, "-m", "cnstudy", *launch.split(), *claims]
    # A run that pauses is a result too, which `report` gives.
    subprocess.run(command, env=environment_for(folder), stdout=subprocess.DEVNULL)


def report(folder: Path, claims: int) -> bool:
    """Whether every claim had its iterations."""
    with closing(sqlite3.connect(folder / "cnstudy.sqlite3")) as database:
        database.row_factory = sqlite3.Row
        [run] = database.execute("SELECT status, message FROM agents_run")
        calls = database.execute("SELECT * FROM agents_call ORDER BY id").fetchall()
        texts = [row["text"] for row in database.execute("SELECT text FROM agents_iteration")]
    print(f"The run is {run['status']}, with {len(texts)} iterations. {run['message']}")
    print("role        calls  invalid  prompt tokens  cached  largest call")
    for role in dict.fromkeys(call["role"] for call in calls):
        own = [call for call in calls if call["role"] == role]
        invalid = sum(bool(call["problem"]) for call in own)
        cached = sum(call["cache_read_tokens"] for call in own)
        largest = max(_prompt_tokens(call) + call["output_tokens"] for call in own)
        sent = sum(map(_prompt_tokens, own))
        print(f"{role:<12}{len(own):>5}{invalid:>9}{sent:>15,}{cached:>8,}{largest:>14,}")
    for problem, times in Counter(call["problem"] for call in calls if call["problem"]).items():
        print(f"Invalid ({times}): {problem}")
    for call in calls:
        if "<draft>" in call["user"]:
            print(f"Sent back to be shortened, {call['key']}: {call['problem'] or 'It then fit.'}")
    print("The texts:", json.dumps(texts, indent=2, ensure_ascii=False))
    return run["status"] == "done" and len(texts) == ITERATIONS * claims


def _prompt_tokens(call: Any) -> int:
    return call["input_tokens"] + call["cache_read_tokens"] + call["cache_write_tokens"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", help="the program llama-server")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--claims", type=int, default=1)
    parser.add_argument("--personas", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new data folder to leave")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    source = Path(snapshot_download(options.model, allow_patterns=["*.json", "model.safetensors"]))
    # Named for the revision, so that a newer model is converted anew.
    if not (weights := KEPT / f"{source.name}.gguf").exists():
        KEPT.mkdir(exist_ok=True)
        convert(source, weights)
    with tempfile.TemporaryDirectory() as name:
        folder = options.keep or Path(name) / "data"
        folder.mkdir()
        with serving(options.server, weights, options.threads, folder / "server.log") as client:
            print(f"{options.model} on llama.cpp {client.get('/props').json()['build_info']}")
            if not agrees_with_transformers(client, source):
                sys.exit(f"The two differ. Delete {weights} to convert the model again.")
            started = time.perf_counter()
            refine(folder, str(client.base_url.join("/v1")), options)
            print(f"{time.perf_counter() - started:.0f} s with --threads {options.threads}")
        return 0 if report(folder, options.claims) else MISSED


if __name__ == "__main__":
    sys.exit(main())
