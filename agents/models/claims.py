"""What claim extraction finds. Posts appear by their place, so deleting a file removes them."""

from django.db import models

from agents.models.runs import Run
from annotation.models import Claim


class EmbeddedBatch(models.Model):
    """Kept only until the posts are clustered, so that a crash costs one batch."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="embedded_batches")
    first_place = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    # Little-endian 32-bit floats, a row for each post.
    vectors = models.BinaryField()

    class Meta:
        ordering = ["run_id", "first_place"]
        constraints = [models.UniqueConstraint(fields=["run", "first_place"], name="batch_place")]

    def __str__(self) -> str:
        return f"Embeddings from post {self.first_place}"


class ClusterMap(models.Model):
    run = models.OneToOneField(Run, models.CASCADE, related_name="cluster_map")
    # By place: each post's cluster, or 0 for none.
    labels = models.JSONField()
    # A sample of the posts, each [x, y, cluster].
    points = models.JSONField()

    def __str__(self) -> str:
        return f"Map of run {self.run_id}"


class Cluster(models.Model):
    """Posts that say much the same, and the claim that is drafted from them."""

    class Status(models.TextChoices):
        UNDECIDED = "undecided"
        ACCEPTED = "accepted"
        MERGED = "merged"
        REJECTED = "rejected"

    run = models.ForeignKey(Run, models.CASCADE, related_name="clusters")
    # From 1, the largest first.
    number = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    keywords = models.JSONField()
    typical_places = models.JSONField()
    asked = models.BooleanField(default=False, help_text="The model has been asked for a draft.")
    draft = models.TextField(blank=True)
    support = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="How many typical posts make the claim, by the model."
    )
    wording = models.TextField(blank=True, help_text="The draft, after a researcher's edits.")
    status = models.CharField(max_length=20, choices=Status, default=Status.UNDECIDED)
    merged_into = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="merged"
    )
    claim = models.ForeignKey(Claim, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["run_id", "number"]
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="cluster_number")]

    def __str__(self) -> str:
        return f"Cluster {self.number}"
