"""The imports of texts and pairs, where a topic has a study on scales."""

import pytest

from annotation.errors import InputError
from annotation.imports.claims import plan_claims
from annotation.imports.pairs import import_pairs
from annotation.imports.scales import import_ratings
from annotation.imports.texts import import_texts
from tests.scale_studies import bare_experiment, topic_with_conditions

pytestmark = pytest.mark.django_db


def test_an_open_experiment_takes_no_pairs():
    study = bare_experiment(topic_with_conditions())
    with pytest.raises(InputError, match="cannot take these"):
        import_pairs(b"claim,left,right\n1,1,2\n", "p.csv", study.slug, "moon")


def test_a_claim_is_not_corrected_if_an_experiment_opens_meanwhile():
    topic = topic_with_conditions()
    plan = plan_claims(b"id,claim\n1,The Moon is felt.\n", "c.csv", "moon", update=True)
    assert plan.result.updates.made() == 1
    assert plan.holds(under_lock=True)
    bare_experiment(topic)
    assert not plan.holds(under_lock=True)


def test_a_placeholder_that_is_worded_later_labels_the_study():
    study = import_ratings(b"annotator,claim,text,kpi,rating\nann,c,t,1,4\n", "r.csv", "s").study
    texts = b"claim,claim_text,id,text,origin\nc,Owls are wise.,t,A placeholder.,rehearsal\n"
    import_texts(texts, "t.csv", "s")
    study.refresh_from_db()
    assert study.rehearsal
