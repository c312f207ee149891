from django.apps import AppConfig


class CnstudyConfig(AppConfig):
    name = "cnstudy"
    verbose_name = "Accounts"

    def ready(self) -> None:
        # `agents` sends its messages through whichever Celery app is the default.
        import cnstudy.celery  # noqa: F401
