"""Uploading a file of posts, and what can be done with one."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from agents.admin.sensitive import SensitiveMixin
from agents.material.posts.importing import LAYOUT, PostImport, masked_rows, plan_posts
from agents.models import PostSet
from agents.permissions import SENSITIVE
from agents.runs.next_steps import launch_url
from annotation.access.admin import TopicScoped
from annotation.access.rights import require
from annotation.admin.importing.form import UploadForm
from annotation.admin.importing.page import import_page
from annotation.admin.pages import AdminWithPages, Page, ask_for_topic, chosen_topic, posted, show
from annotation.imports.importer import Importer, Upload
from annotation.imports.plans import Plan

SHOWN_POSTS = 10


class PostsUploadForm(UploadForm):
    name = forms.CharField(
        required=False, max_length=200, help_text="Optional. The file's own name is not kept."
    )


class PostImporter(Importer):
    layout = LAYOUT
    permissions = (SENSITIVE,)
    masked = staticmethod(masked_rows)

    def plan(self, upload: Upload) -> Plan[PostImport]:
        where = self.topic(), self.given["name"]
        return plan_posts(upload.content, upload.filename, *where, upload.options)

    def next_url(self, result: PostImport) -> str:
        return reverse("admin:postset", args=[result.post_set.pk])


def upload_posts(request: HttpRequest) -> HttpResponse:
    if (topic := chosen_topic(request)) is None:
        return ask_for_topic(request, "Upload posts", PostSet)
    require(request.user, SENSITIVE)
    form = PostsUploadForm(*posted(request))
    intro = (
        "One row a post, with its author if you want to build personas. Authors "
        "become pseudonyms, and handles and links in the posts are masked, before anything is "
        "stored. Names in the wording stay. Bring only posts that you may use for research."
    )
    title = f"Upload posts: {topic}"
    return import_page(request, form, PostImporter, title, PostSet, intro, topic)


def overview(request: HttpRequest, post_set: PostSet) -> HttpResponse:
    require(request.user, SENSITIVE)
    source = {"topic": post_set.topic.slug, "posts": post_set.pk}
    return show(
        request,
        "admin/pages/post_set.html",
        post_set.name,
        post_set,
        posts=post_set.posts.all()[:SHOWN_POSTS],
        claims_url=launch_url("claims", **source),
        personas_url=launch_url("personas", **source),
    )


@admin.register(PostSet)
class PostSetAdmin(SensitiveMixin, TopicScoped, AdminWithPages):
    """A file's posts never change. They can be deleted, whole."""

    list_display = ["name", "topic", "size", "authors", "created_at"]
    list_filter = ["topic"]
    deletion_note = "Personas and runs keep the posts that they used."
    pages = [
        Page("add/", upload_posts, "upload_posts", "agents.add_postset"),
        Page("<int:pk>/", overview, "postset", "agents.view_postset"),
    ]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def change_view(self, request: HttpRequest, object_id: str, *args: Any) -> HttpResponse:
        if not object_id.isdecimal():
            return redirect("admin:agents_postset_changelist")
        return redirect("admin:postset", object_id)
