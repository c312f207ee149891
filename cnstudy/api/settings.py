"""Settings of Django REST framework, and of the schema."""

from cnstudy import __version__

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["cnstudy.api.policies.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "cnstudy.api.policies.Pages",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.UserRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"user": "600/minute"},
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    # The default would list the names that a field accepts, from every topic.
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "cnstudy.api.policies.explain",
    # Escaped, any text of a request can be quoted in an error, broken surrogates included.
    "UNICODE_JSON": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "cnstudy",
    "VERSION": __version__,
    "DESCRIPTION": (
        "Send `Authorization: Token ...`, with a token from the admin's API tokens page. "
        "A refusal has a `detail`, or a list of faults for each field."
    ),
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "ENUM_NAME_OVERRIDES": {
        "TextStatus": "annotation.models.CounterNarrative.Status",
        "StudyStatus": "annotation.models.Study.Status",
        "StudyKind": "annotation.models.Study.Kind",
        "RunStatus": "agents.models.Run.Status",
    },
}
