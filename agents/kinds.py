"""The kinds of run that are installed. A new kind is one line here."""

from django.utils.module_loading import import_string

# Each names its Job, which is imported on first use, since a job needs the models.
KINDS = {
    "pilot": "agents.pilot.job.JOB",
    "refinement": "agents.refinement.job.JOB",
    "validation": "agents.refinement.validation_job.JOB",
}


def kind_choices() -> list[tuple[str, str]]:
    return [(kind, import_string(path).label) for kind, path in KINDS.items()]
