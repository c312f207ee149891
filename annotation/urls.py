"""The addresses of the annotator's pages."""

from django.urls import path

from annotation import views

urlpatterns = [
    path("judge/<slug:token>/", views.judge, name="judge"),
    path("judge/<slug:token>/withdraw/", views.withdraw, name="withdraw"),
    path("join/<slug:token>/", views.join, name="join"),
    path("preview/<str:token>/", views.preview, name="preview"),
]
