"""The paper's full refinement has 1,500 iterations, each with a prompt of its own."""

from django.urls import reverse

from agents.models import Iteration, PromptVersion
from tests.agents.runs.driving import SMALL, report
from tests.agents.studying import improved, start

ITERATIONS = 1500


def test_a_run_of_the_papers_size_can_be_read_and_followed(model, admin_client):
    run = improved(model, *SMALL)
    generator, last = run.generators.get(), Iteration.objects.last()
    prompts = PromptVersion.objects.bulk_create(
        PromptVersion(generator=generator, number=number, guidance="Version 4")
        for number in range(4, ITERATIONS + 2)
    )
    Iteration.objects.bulk_create(
        Iteration(generator=generator, number=n, prompt=prompt, text=f"{n}", scores=last.scores)
        for n, prompt in enumerate(prompts, start=3)
    )

    assert len(report(run)["generators"][0]["scores"]) == ITERATIONS
    assert admin_client.get(reverse("admin:run", args=[run.pk])).status_code == 200
    validation = start("build_validation", "next", "--from-run", run.pk, "--annotators", 1)
    assert validation.study.pairs.count() == 8
