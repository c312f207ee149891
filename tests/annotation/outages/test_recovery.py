from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.judging import enrolment
from annotation.judging.consent import current_consent
from annotation.models import Participant, Study
from annotation.outages import recovery
from tests.factories import make_study, make_topic
from tests.outages import away, no_writes


@pytest.mark.parametrize("outage", [no_writes, away])
def test_work_is_taken_up_only_a_while_after_an_outage(transactional_db, monkeypatch, outage):
    watch = recovery.Watch()
    assert (watch.look(), watch.is_settled()) == (True, True)
    with outage():
        assert (watch.look(), watch.is_settled()) == (False, False)
    monkeypatch.setattr(recovery, "SETTLING_SECONDS", 3600)
    assert (watch.look(), watch.is_settled()) == (True, False)
    monkeypatch.setattr(recovery, "SETTLING_SECONDS", -1)
    assert watch.is_settled()


@pytest.mark.parametrize(("long", "is_kept"), [(timedelta(0), True), (timedelta(days=1), False)])
def test_a_long_outage_costs_nobody_their_place(transactional_db, monkeypatch, long, is_kept):
    monkeypatch.setattr(recovery, "LONG_OUTAGE", long)
    study = make_study(make_topic(), enrolment="open", annotator_count=1)
    enrolment.enrol(study, "first", current_consent(study))
    earlier = timezone.now() - timedelta(minutes=study.lease_minutes + 1)
    Participant.objects.update(active_at=earlier)
    Study.objects.update(resumed_at=earlier)
    watch = recovery.Watch()
    with away():
        watch.look()
    watch.look()
    assert (enrolment.enrol(study, "second", current_consent(study)) is None) == is_kept
