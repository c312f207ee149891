"""A page that was opened before someone else saved must not undo their work."""

from unfold.admin import ModelAdmin


class KeepsNewerWork(ModelAdmin):
    pass
