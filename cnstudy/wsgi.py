import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cnstudy.settings")
application = get_wsgi_application()
# Once here, and not on each web process's first request.
import_module(settings.ROOT_URLCONF)
