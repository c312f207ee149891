import secrets
from typing import Any

from django.db import migrations
from django.db.models import Case, Exists, F, Max, OuterRef, Subquery, Sum, When


def fill(apps: Any, schema_editor: object) -> None:
    Study, Assignment, Judgment = (
        apps.get_model("annotation", name) for name in ("Study", "Assignment", "Judgment")
    )
    for study in Study.objects.all():
        # Adding the column gave every study the same one.
        study.join_token = secrets.token_urlsafe(24)
        study.save(update_fields=["join_token"])
        if study.opened_at:
            # Consent could not be edited after opening, so this is what everyone agreed to.
            version = study.consent_versions.create(number=1, text=study.consent_text)
            study.consent_versions.update(created_at=study.opened_at)
            study.participants.exclude(consented_at=None).update(consent=version)

    choices = Judgment.objects.filter(assignment=OuterRef("pk"))

    def summary(aggregate: Sum | Max) -> Subquery:
        return Subquery(choices.values("assignment").annotate(value=aggregate).values("value"))

    Assignment.objects.filter(Exists(choices)).update(
        lean=summary(Sum(Case(When(chosen=F("assignment__left"), then=1), default=-1))),
        seconds=summary(Max("seconds")),
        answered_at=summary(Max("submitted_at")),
    )


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_crowds_and_quality")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
