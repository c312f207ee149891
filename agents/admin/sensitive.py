"""Persona material, refined prompts and raw calls need a permission of their own."""

from typing import Any

from django.contrib.admin.options import BaseModelAdmin
from django.http import HttpRequest

from agents.permissions import SENSITIVE


class SensitiveMixin(BaseModelAdmin):
    also_needs: tuple[str, ...] = (SENSITIVE,)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(SENSITIVE) and super().has_view_permission(request, obj)

    def has_add_permission(self, request: HttpRequest, *args: Any) -> bool:
        return request.user.has_perm(SENSITIVE) and super().has_add_permission(request, *args)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(SENSITIVE) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(SENSITIVE) and super().has_delete_permission(request, obj)
