import pytest

from annotation.models import Study
from tests.annotation.allocation.test_systems import claims_seen, meetings, systems_topic
from tests.cnstudy.api.test_api import Api
from tests.cnstudy.lab import member

DESIGN = {"slug": "race", "topic": "lab", "annotator_count": 4}


@pytest.fixture
def api(db):
    return Api(member("rae", (systems_topic(), "researcher")))


@pytest.mark.parametrize("asked", [{"compare_conditions": True}, {"compares": "systems"}])
@pytest.mark.parametrize("judges", [1, 2])
def test_a_comparison_of_systems_takes_every_setting(api, asked, judges):
    settings = {"ties": True, "conditions": ["expert", "small"], "claims_per_annotator": judges}
    made = api("POST", "studies/", DESIGN | asked | settings | {"judges_per_pair": judges}, 201)
    assert (settings | {"kind": "systems", "compares": "systems"}).items() <= made.items()
    study = Study.objects.get()
    assert meetings(study) == {(claim, "expert", "small"): judges for claim in "1234"}
    assert set(map(len, claims_seen(study).values())) == {judges}
    assert api("POST", "studies/race/design/", {"ties": False})["ties"] is False
    api("POST", "studies/race/open/")
    assert "has opened" in api("POST", "studies/race/design/", {"ties": True}, 400)["detail"]


def test_a_pilot_says_nothing_of_its_question_unless_told(api):
    made = api("POST", "studies/", DESIGN | {"pairs_per_claim": 1}, 201)
    assert (made["kind"], made["compares"], made["ties"]) == ("pilot", "", False)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"pairs_per_claim": 1, "conditions": ["expert", "small"]}, "Only a comparison"),
        ({"pairs_per_claim": 1, "compare_conditions": True}, "the systems decide the pairs"),
        ({"compare_conditions": True, "conditions": ["expert", "huge"]}, "“huge”"),
        ({"compare_conditions": True, "allocation": "disjoint", "judges_per_pair": 3}, "shared"),
    ],
)
def test_settings_that_contradict_each_other_are_refused(api, wrong, cause):
    assert cause in api("POST", "studies/", DESIGN | wrong, 400)["detail"]
    assert not Study.objects.exists()
