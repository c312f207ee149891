"""What a study's annotators read, as opening froze it."""

from django.db import models

from annotation.models.studies.study import Study
from annotation.models.topics import Kpi


class ConsentVersion(models.Model):
    """The consent page as people read it. Any change to it after opening adds a version."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="consent_versions")
    number = models.PositiveIntegerField()
    text = models.TextField()
    # The page's other phrases, one a line. Older versions recorded the text alone.
    notices = models.TextField(blank=True)
    language = models.CharField(max_length=35, blank=True)
    # Whether the study's pages used translations that come with cnstudy.
    model_translated = models.BooleanField(default=False)
    hides_source = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="consent_number")]

    def __str__(self) -> str:
        return f"Version {self.number}"


class Question(models.Model):
    """A KPI as one study asks it, so that editing the KPI leaves opened studies as they were."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="questions")
    kpi = models.ForeignKey(Kpi, models.PROTECT, related_name="questions")
    wording = models.CharField(max_length=300)

    class Meta:
        ordering = ["kpi_id"]
        constraints = [models.UniqueConstraint(fields=["study", "kpi"], name="question_kpi")]

    def __str__(self) -> str:
        return self.wording


class OpeningPlan(models.Model):
    """The study plan as it stood at opening. Studies that opened before plans existed have none."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="opening_plan")
    # What later states are compared with. See `annotation.studies.plan`.
    facts = models.JSONField()
    # The document's body. It is written just after opening, outside the study's lock.
    html = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Plan of study {self.study_id}"
