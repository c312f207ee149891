"""What the admin says before a row is deleted."""

from collections import Counter
from typing import Any

from django.contrib.admin.utils import NestedObjects
from django.db import DEFAULT_DB_ALIAS
from django.http import HttpRequest
from unfold.admin import ModelAdmin


class ExplainsDeletion(ModelAdmin):
    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """What prevents a deletion is counted. Django would list each row by its id."""
        collector = NestedObjects(using=DEFAULT_DB_ALIAS, origin=objs)
        collector.collect(objs)
        if not collector.protected:
            return super().get_deleted_objects(objs, request)
        kinds = Counter(str(row._meta.verbose_name_plural) for row in collector.protected)
        return [], {}, set(), [f"{kind.capitalize()}: {n:,}" for kind, n in sorted(kinds.items())]
