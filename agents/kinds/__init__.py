"""The kinds of run that are installed. A new kind is one line here."""

from django.utils.module_loading import import_string

# Each names its Job, which is imported on first use, since a job needs the models.
KINDS = {
    "claims": "agents.kinds.claims.job.JOB",
    "personas": "agents.kinds.personas.job.JOB",
    "fidelity": "agents.kinds.fidelity.job.JOB",
    "pilot": "agents.kinds.pilot.job.JOB",
    "judge": "agents.kinds.judge.job.JOB",
    "calibration": "agents.kinds.calibration.job.JOB",
    "checks": "agents.kinds.checks.job.JOB",
    "refinement": "agents.kinds.refinement.job.JOB",
    "validation": "agents.kinds.validation.job.JOB",
    "gap-validation": "agents.kinds.gap_validation.job.JOB",
    "themes": "agents.kinds.themes.job.JOB",
    "safety": "agents.kinds.safety.job.JOB",
    "simulation": "agents.kinds.simulation.job.JOB",
}


def kind_choices() -> list[tuple[str, str]]:
    return [(kind, import_string(path).label) for kind, path in KINDS.items()]
