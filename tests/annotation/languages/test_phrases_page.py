"""The admin's page of a study's phrases."""

import pytest
from django.urls import reverse

from annotation.languages.shipped import catalog, english
from annotation.models import Study
from annotation.studies.life_cycle import save_phrases
from annotation.studies.redrafting import copy_study
from tests.annotation.languages.conftest import stand_in
from tests.annotation.languages.test_as_shown import change
from tests.cnstudy.lab import member
from tests.factories import Annotator, make_study, make_topic
from tests.scale_studies import bare_experiment
from tests.tabs import Tab

pytestmark = pytest.mark.usefixtures("hebrew")


def tab(client, study):
    return Tab(client, reverse("admin:study_phrases", args=[study.pk]))


def shown(study):
    return Study.objects.get(pk=study.pk).own_phrases


def test_it_has_every_phrase_beside_its_english_and_says_who_translated(admin_client, topic):
    page = tab(admin_client, make_study(topic, language="he"))
    on_scales = tab(admin_client, bare_experiment(topic, "other", language="he"))
    for key in catalog("en"):
        if isinstance(english(key), str):
            own = page if key in page.fields else on_scales
            assert key in own.fields
            assert english(key) in own.text
            assert stand_in(key) in own.text
    assert "model-translated" in page.text
    assert "native speaker" in page.text


def test_plural_forms_are_those_of_the_language_and_explained_by_numbers(admin_client, topic):
    page = tab(admin_client, make_study(topic, language="pl"))
    forms = [name.rpartition(".")[2] for name in page.fields if name.startswith("consent.pairs")]
    assert forms == ["one", "few", "many"]
    assert "For 2, 3, 4, 22, 23 …" in page.text
    assert "model-translated" not in page.text


def test_a_phrase_shows_at_once_as_text_and_falls_back_when_emptied(admin_client, client, topic):
    study = make_study(topic, language="he")
    annotator = Annotator(client, study.participants.first())
    page = tab(admin_client, study).save({"consent.withdrawal": "</textarea><b>{{ x }} %s"})
    assert page.fields["consent.withdrawal"][0].strip() == "</textarea><b>{{ x }} %s"
    assert "version 2" in page.text
    assert "&lt;b&gt;{{ x }} %s" in annotator.page()
    page.save({"consent.withdrawal": " "})
    assert (shown(study), stand_in("consent.withdrawal") in annotator.page()) == ({}, True)


def test_a_wrong_blank_saves_nothing_and_loses_nothing(admin_client, topic):
    study = make_study(topic, language="cs")
    typed = {"pair.save": "Dál", "pair.number": "{číslo} z {total}", "consent.pairs.few": "páry"}
    page = tab(admin_client, study).save(typed)
    assert (page.saved, shown(study)) == (False, {})
    assert {name: page.fields[name][0].strip() for name in typed} == typed
    assert "no such blank as {číslo}. Use {number} and {total}" in page.text
    assert "It lacks {count}" in page.text
    page.save({"pair.number": "{number} z {total}", "consent.pairs.few": "{count} páry"})
    assert shown(study)["consent.pairs"] == {"few": "{count} páry"}
    assert len(shown(study)) == 3


def test_a_second_tab_overwrites_nothing_unasked(admin_client, topic):
    study = make_study(topic)
    first, second, third = (tab(admin_client, study) for _ in range(3))
    first.save({"pair.save": "Next"})
    second.save({"pair.undo": "Back"})
    third.save({"pair.save": "On"})
    assert shown(study) == {"pair.save": "Next", "pair.undo": "Back"}
    assert "Save and continue: saved as “Next”" in third.text
    third.save()
    assert shown(study) == {"pair.save": "On", "pair.undo": "Back"}


def test_a_tab_opened_in_another_language_asks_first(admin_client, topic):
    study = make_study(topic, language="he")
    page = tab(admin_client, study)
    change(study, language="ja")
    page.save({"pair.save": "הלאה", "consent.pairs.two": "שני זוגות"})
    assert (shown(study), page.fields["pair.save"][0].strip()) == ({}, "הלאה")
    assert "became Japanese" in page.text
    assert "שני זוגות" in page.text


def test_phrases_wait_while_the_study_is_in_another_language(admin_client, topic):
    study = make_study(topic, language="pt")
    save_phrases(study, {"pair.save": "Seguir"})
    change(study, language="pt-BR")
    assert shown(study) == {"pair.save": "Seguir"}
    change(study, language="gl")
    page = tab(admin_client, study).save()
    assert (shown(study), "1 phrase of its own in Portuguese" in page.text) == ({}, True)
    change(study, language="pt")
    assert shown(study) == {"pair.save": "Seguir"}

    change(study, language="gl")
    tab(admin_client, study).save({"fill": ""}).save()
    assert shown(study) == {"pair.save": "Seguir"}


def test_the_next_study_takes_them_by_copying_or_from_the_first(admin_client, topic):
    first = make_study(topic, language="sw")
    written = {"pair.save": "Hifadhi", "pair.undo": "Tendua", "consent.pairs": {"one": "Jozi moja"}}
    save_phrases(first, written)
    assert shown(copy_study(first, "Again")) == written
    make_study(topic, "finnish", language="fi", phrases={"pair.save": "Tallenna"})

    study = make_study(make_topic("sun"), "next", opened=False, language="sw-KE")
    page = tab(admin_client, study).save({"pair.undo": "Rudi", "source": first.pk, "fill": ""})
    assert (shown(study), "Finnish" in page.text) == ({}, False)
    page.save()
    assert shown(study) == written | {"pair.undo": "Rudi"}
    page.save({"empty": ""})
    assert shown(study)
    page.save()
    assert shown(study) == {}


def test_phrases_of_a_study_that_one_may_not_see_are_not_offered(topic):
    secret = make_study(make_topic("sun"), "secret", language="sw", phrases={"pair.save": "Siri"})
    client = member("ada", (topic, "owner"))
    page = tab(client, make_study(topic, language="sw")).save({"source": secret.pk, "fill": ""})
    assert ("Secret" in page.text, "Siri" in page.text) == (False, False)


def test_an_imported_study_has_no_such_page(admin_client, topic):
    study = Study.objects.create(topic=topic, slug="old", name="Old", kind="imported")
    page = admin_client.get(reverse("admin:study_phrases", args=[study.pk]), follow=True)
    assert "no pages to translate" in page.text
