from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from cnstudy.first_account import first_account

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("", include("annotation.urls")),
    path("admin/", admin.site.urls),
    path("first-account/<slug:token>/", first_account, name="first-account"),
]
