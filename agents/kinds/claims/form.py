"""The options of a claim extraction."""

from typing import Any

from django import forms

from agents.kinds.claims.inputs import ExtractionInputs
from agents.kinds.claims.launch import KIND, Options, launch_extraction
from agents.kinds.forms import ModelNameField, PostsForm, check_model_name
from agents.models import Run
from agents.pretrained_languages import MULTILINGUAL
from agents.runs.forms import AS_MANY_AS_ANY, Flag
from agents.runs.launch import Setup
from annotation.languages.tags import is_english


class ExtractionForm(PostsForm):
    kind = KIND
    intro = (
        "Posts that say much the same are clustered on this machine. The model then sees each "
        "cluster's ten most typical posts, and drafts a claim for you to accept, edit or merge."
    )

    most_claims = forms.IntegerField(
        initial=Options.most_claims,
        min_value=1,
        max_value=AS_MANY_AS_ANY,
        label="Most claims to draft",
        help_text="One call each, for the largest clusters.",
    )
    min_size = forms.IntegerField(
        required=False,
        min_value=2,
        max_value=AS_MANY_AS_ANY,
        label="Smallest cluster",
        help_text="In posts. Leave empty for one post in 200, and at least 5.",
    )
    join_from = forms.FloatField(
        initial=Options.join_from,
        min_value=0.0001,
        max_value=1,
        label="Join clusters this alike",
        help_text="Raise it if clusters mix claims, and lower it if many repeat one. 1 joins none.",
    )
    embedding_model = ModelNameField(
        initial=Options.embedding_model,
        help_text="For sentence-transformers: a hub name or folder. The default reads only "
        "English, unless the topic states another language.",
    )
    flags = {"embedding_model": Flag("--embedding-model", prefilled=True)}

    def prepare(self) -> dict[str, Any]:
        initial = super().prepare()
        # Even of a language that it was not tuned on, it knows more than the English model does.
        if not is_english(self.topic.language):
            initial["embedding_model"] = MULTILINGUAL["embedding"]
        return initial

    def folded(self) -> dict[str, list[str]]:
        return {"Clustering": ["min_size", "join_from", "embedding_model"], **super().folded()}

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        check_model_name(self, data["embedding_model"], setup)
        options = Options(**{name: data[name] for name in vars(Options())})
        return launch_extraction(data["posts"], setup, options)


def cloned_values(run: Run) -> dict[str, Any]:
    inputs = ExtractionInputs.of(run)
    return {"posts": inputs.post_set, **inputs.model_dump(include=set(vars(Options())))}
