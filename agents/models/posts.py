"""Posts from a researcher's file. No handle is stored, nor any way back to one."""

from django.db import models

from annotation.models import Topic


class PostSet(models.Model):
    """One imported file. It never changes, so a run needs no copy of it."""

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="post_sets")
    name = models.CharField(max_length=200)
    # Of the posts as stored, so that importing the same ones again adds nothing.
    digest = models.CharField(max_length=64)
    size = models.PositiveIntegerField("posts")
    different = models.PositiveIntegerField("different posts")
    authors = models.PositiveIntegerField()
    created_at = models.DateTimeField("imported", auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name = "file of posts"
        verbose_name_plural = "files of posts"
        constraints = [
            models.UniqueConstraint(fields=["topic", "name"], name="post_set_name"),
            models.UniqueConstraint(fields=["topic", "digest"], name="post_set_digest"),
        ]

    def __str__(self) -> str:
        return self.name


class Post(models.Model):
    post_set = models.ForeignKey(PostSet, models.CASCADE, related_name="posts")
    # A pseudonym. Empty where the file names no author.
    author = models.CharField(max_length=100, blank=True)
    text = models.TextField()
    # Its place among the different posts, from 0. Null for a repeat, or one too short to use.
    place = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["post_set", "place"], name="post_place")]

    def __str__(self) -> str:
        return f"Post {self.pk}"
