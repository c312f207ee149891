from django.apps import apps


def snapshot():
    """Every stored row, to show that an import wrote nothing."""
    models = apps.get_app_config("annotation").get_models(include_auto_created=True)
    return {model.__name__: list(model.objects.order_by("pk").values()) for model in models}
