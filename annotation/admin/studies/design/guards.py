"""Pages that suit only some kinds of study."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect

from annotation.errors import InputError
from annotation.models import Study
from annotation.studies.life_cycle import require_pairs

View = Callable[..., HttpResponseBase]


def for_pairs(view: View) -> View:
    """An experiment or a rating study is led back to its own page, and told why."""

    def guarded(request: HttpRequest, study: Study, **kwargs: Any) -> HttpResponseBase:
        try:
            require_pairs(study)
        except InputError as error:
            messages.warning(request, str(error))
            return redirect("admin:study", study.pk)
        return view(request, study, **kwargs)

    return guarded
