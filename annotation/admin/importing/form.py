"""The form that every import starts from."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from annotation.admin.forms import StyledForm
from annotation.tables.limits import MAX_FILE_BYTES


class UploadForm(StyledForm, forms.Form):
    file = forms.FileField(help_text="CSV, TSV, xlsx, JSON or JSON Lines.")

    def given(self) -> dict[str, Any]:
        """The other fields, as JSON. A topic goes by its short name."""
        return {
            name: getattr(value, "slug", value)
            for name, value in self.cleaned_data.items()
            if name != "file"
        }

    def upload(self) -> tuple[bytes, str]:
        file: UploadedFile = self.cleaned_data["file"]
        file.seek(0)
        # One byte past the limit is enough for the reader to refuse it.
        return file.read(MAX_FILE_BYTES + 1), file.name or ""
