"""How often confirmation reports a gain, with and without one: python -m benchmarks.confirmation

Real runs with the default rules call a loopback server through a real SDK. Its scores are
simulated: a text's mean is drawn with an SD of 6, whatever the text says. In the second world,
every text from a rewritten prompt gets 10 points more.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.scratch import MISSED, cnstudy
from tests.loopback import Call, Loopback, valid_answer

BASE, SPREAD, PLANTED = 50, 6, 10
MOST_FALSE, LEAST_FOUND = 0.10, 0.80
REWRITE = "Rewritten guidance"


def simulated_model(gain: int, seed: int) -> Loopback:
    """Replies follow from the request's seed, so the order of calls changes nothing."""

    def answer(call: Call) -> str:
        content, fields = json.loads(valid_answer(call)), call.schema["properties"]
        if "reply" in fields:
            kind = "new" if REWRITE in call.user else "old"
            content = {"reply": f"Text {kind} {call.body['seed']}"}
        elif "guidance" in fields:
            content = {"guidance": f"{REWRITE} {call.body['seed']}"}
        elif "Reply to rate: " in call.user:
            text = call.user.rpartition("Reply to rate: ")[2]
            mean = random.Random(f"{seed}/{gain}/{text}").gauss(
                BASE + gain * ("new" in text), SPREAD
            )
            for own in content.values():
                own["score"] = round(mean)
        return json.dumps(content)

    return Loopback(answer)


def topic_file(generators: int) -> dict[str, Any]:
    category = [{"id": "1", "name": "Plain"}]
    kpi = {"slug": "quality", "name": "Quality", "question": "Which is better?"}
    persona = {"pseudonym": "Reader", "invented": True, "summary": "A simulated reader."}
    return {
        "slug": "trial",
        "name": "Trial",
        "techniques": category,
        "styles": category,
        "kpis": [kpi | {"default_technique": "1", "default_style": "1"}],
        "claims": [{"id": str(n), "text": f"Claim number {n}."} for n in range(generators)],
        "panels": [{"name": "Panel", "personas": [persona]}],
    }


def refine(gain: int, generators: int, seed: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name, simulated_model(gain, seed) as server:
        folder = Path(name)
        (folder / "topic.yaml").write_text(json.dumps(topic_file(generators)))
        cnstudy(folder, "migrate")
        cnstudy(folder, "load_topic", folder / "topic.yaml")
        model = ("--provider", "openai-compatible", "--model-id", "m", "--base-url", server.url)
        cnstudy(folder, "add_model", "m", *model, "--concurrency", 16)
        run = cnstudy(
            folder, "refine", "--topic=trial", "--model=m", "--seed", seed, "--foreground"
        )
        return json.loads(cnstudy(folder, "run_report", run.split()[0], "--format", "json"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generators", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    shares = {}
    for gain in (0, PLANTED):
        report = refine(gain, options.generators, options.seed)
        rows, headline = report["generators"], report["headline"]
        tested = [row["confirmation"] for row in rows if row["confirmation"]]
        gains = sum(each["gain"] > 0 and each["p_adjusted"] < 0.05 for each in tested)
        shares[gain] = gains / len(rows)
        rise = fmean(max(row["scores"]) - row["scores"][0] for row in rows)
        print(
            f"Simulated, true gain {gain}: {gains} of {len(rows)} generators report a gain "
            f"({sum(each['low'] > 0 for each in tested)} before correction, {len(tested)} tested). "
            f"Peaks rose by {rise:.1f}. Headline: {headline['result']}, {headline['gain']:+.1f} "
            f"({headline['low']:.1f} to {headline['high']:.1f})."
        )
    print(f"Targets: at most {MOST_FALSE:.0%} with no gain, at least {LEAST_FOUND:.0%} with one.")
    sys.exit(MISSED if shares[0] > MOST_FALSE or shares[PLANTED] < LEAST_FOUND else 0)


if __name__ == "__main__":
    main()
