import pytest

from annotation.models import CounterNarrative, Study
from tests.cnstudy.api.test_api import Api
from tests.cnstudy.lab import member
from tests.scale_studies import topic_with_conditions

EXPERIMENT = {"slug": "trial", "topic": "moon", "annotator_count": 6, "compares": "belief"}
RATINGS = EXPERIMENT | {"compares": "ratings", "annotator_count": 2}


@pytest.fixture
def api(db):
    return Api(member("rae", (topic_with_conditions(), "researcher")))


def ids(**filters):
    return list(CounterNarrative.objects.filter(**filters).values_list("pk", flat=True))


def test_an_experiment_is_drafted_changed_opened_and_copied(api):
    design = {"conditions": ["facts"], "arms": {"best": ids(key="2")}, "labelled": True}
    made = api("POST", "studies/", EXPERIMENT | design | {"kpis": ["shareability", "belief"]}, 201)
    assert made["arms"] == {"control": [], "facts": ids(condition="facts"), "best": ids(key="2")}
    assert (made["kind"], made["kpis"]) == ("experiment", ["shareability", "belief"])
    assert made["scales"][1]["labels"][3:] == ["Very", "Completely"]
    assert "too small" in made["warnings"][0]
    assert [name for name in made if "pair" in name] == ["check_pairs"]
    changed = api("POST", "studies/trial/design/", {"annotator_count": 9, "asks_before": False})
    assert (changed["asks_before"], changed["arms"]) == (False, made["arms"])
    assert api("PATCH", "studies/trial/", {"debrief": "Thanks."})["debrief"] == "Thanks."
    assert api("POST", "studies/trial/open/")["status"] == "open"
    assert len(api("GET", "studies/trial/links/")["links"]) == 9
    copy = api("POST", "studies/trial/copy/", {"slug": "again"}, 201)
    assert (copy["arms"], copy["scales"]) == (made["arms"], made["scales"])


def test_a_rating_study_takes_scales_of_its_own(api):
    own = ["Tone | How polite is it? | Rude | Neutral | Polite | higher is better"]
    made = api("POST", "studies/", RATINGS | {"own_scales": own}, 201)
    assert (sorted(made["texts"]), made["kpis"], made["ratings_per_text"]) == (ids(), ["tone"], 2)
    assert {"arms", "asks_before"}.isdisjoint(made)
    assert api("POST", "studies/trial/design/", {"ratings_per_text": 1})["ratings_per_text"] == 1
    assert api("GET", "studies/trial/")["scales"][0]["highest"] == 3


def test_a_study_of_pairs_has_no_key_of_scales(api):
    made = api("POST", "studies/", EXPERIMENT | {"compares": "replies", "pairs_per_claim": 1}, 201)
    assert {"arms", "texts", "scales", "asks_before", "ratings_per_text"}.isdisjoint(made)
    refused = api("POST", "studies/trial/design/", {"compares": "belief"}, 400)
    assert "cannot become an experiment" in refused["detail"]


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"arms": {"best": [999_999]}}, "no text with the id 999999"),
        ({"conditions": ["irony"]}, "Choose among: facts; humour"),
        ({"conditions": ["facts"], "arms": {"facts": []}}, "both a condition and an arm"),
        ({"kpis": ["trust"]}, "no “trust” to ask"),
        ({"pairs_per_claim": 2}, "does not apply to an experiment"),
        ({"compare_conditions": True}, "for a study of pairs"),
        ({"compares": "ratings", "labelled": True}, "for an experiment"),
        ({"compares": "replies", "own_scales": ["A | B"]}, "belief or ratings"),
    ],
)
def test_a_wrong_design_is_refused_with_its_cause(api, wrong, cause):
    assert cause in api("POST", "studies/", EXPERIMENT | wrong, 400)["detail"]
    assert not Study.objects.exists()
