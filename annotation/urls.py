from django.urls import path

from annotation import views

urlpatterns = [
    path("judge/<slug:token>/", views.judge, name="judge"),
    path("judge/<slug:token>/withdraw/", views.withdraw, name="withdraw"),
]
