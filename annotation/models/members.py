from django.conf import settings
from django.db import models

from annotation.models.topics import Topic


class Membership(models.Model):
    """A researcher's part in a topic. Without one, only a superuser sees anything of it."""

    class Role(models.TextChoices):
        OWNER = "owner", "Owner: also adds and removes members"
        RESEARCHER = "researcher", "Researcher: edits material and runs studies"
        VIEWER = "viewer", "Viewer: reads and downloads"
        ACCOUNT = "account", "Only what their account's own permissions allow"

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role, default=Role.RESEARCHER)
    can_spend = models.BooleanField(
        "may spend money", default=False, help_text="Starts, resumes and stops runs."
    )
    can_see_sensitive = models.BooleanField(
        "may see personas, refined prompts and raw calls", default=False
    )

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["topic", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.topic}"

    @property
    def rights(self) -> str:
        role = "own permissions only" if self.role == self.Role.ACCOUNT else self.role
        spends = "; may spend money" if self.can_spend else ""
        sees = "; sees personas, prompts and calls" if self.can_see_sensitive else ""
        return f"{role}{spends}{sees}"
