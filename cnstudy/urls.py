from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from cnstudy.admin.first_account import first_account
from cnstudy.admin.search import search
from cnstudy.admin.token_page import api_tokens
from cnstudy.serving import error_pages
from cnstudy.serving.health import health

handler400 = error_pages.bad_request
handler403 = error_pages.forbidden
handler404 = error_pages.not_found
handler500 = error_pages.server_error

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("", include("annotation.urls")),
    path("health/", health, name="health"),
    path("api/", include("cnstudy.api.urls")),
    path("admin/tokens/", admin.site.admin_view(api_tokens), name="api_tokens"),
    path("admin/search/", admin.site.admin_view(search)),
    path("admin/", admin.site.urls),
    path("first-account/<slug:token>/", first_account, name="first-account"),
]
