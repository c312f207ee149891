"""The kinds of run that are installed. A new kind is one line here."""

from django.utils.module_loading import import_string

# Each names its Job, which is imported on first use, since a job needs the models.
KINDS = {
    "claims": "agents.claims.job.JOB",
    "personas": "agents.personas.building_job.JOB",
    "fidelity": "agents.personas.fidelity_job.JOB",
    "pilot": "agents.pilot.job.JOB",
    "checks": "agents.checks.job.JOB",
    "refinement": "agents.refinement.job.JOB",
    "validation": "agents.refinement.validation_job.JOB",
    "gap-validation": "agents.validation.gap_job.JOB",
    "themes": "agents.themes.job.JOB",
    "safety": "agents.safety.job.JOB",
    "simulation": "agents.simulation.job.JOB",
}


def kind_choices() -> list[tuple[str, str]]:
    return [(kind, import_string(path).label) for kind, path in KINDS.items()]
