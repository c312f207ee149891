"""Every kind of import is all or nothing, and the same whether stored at once or in batches."""

import pytest
from django.apps import apps
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from agents.material.persona_import import plan_personas
from agents.material.posts.importing import plan_posts
from agents.material.source_import import plan_sources
from agents.material.topic_loading import merge_topic_file
from agents.models import Persona, Post, Source
from annotation.batches import writing
from annotation.batches.staging import discard_leftovers
from annotation.errors import InputError
from annotation.exports.rows import judgment_rows
from annotation.imports.claims import plan_claims
from annotation.imports.judgments import import_judgments, plan_judgments
from annotation.imports.pairs import import_pairs, plan_pairs
from annotation.imports.plans import basis, plan, stage, store
from annotation.imports.scales import plan_ratings, plan_responses
from annotation.imports.texts import import_texts, plan_texts
from annotation.models import Claim, CounterNarrative, Judgment, Pair, Study, Task, Topic
from annotation.studies.changes import withdraw_text
from annotation.studies.life_cycle import open_study
from tests.annotation.batches.conftest import small_batches  # noqa: F401

JUDGMENTS = b"annotator,claim,left,right,kpi,left_chosen,left_technique,excluded\n" + b"".join(
    b"%s,%s,%s,new,%d,%d,fresh,%d\n" % (who, claim, left, kpi, kpi % 2, who == b"bo")
    for who in (b"ann", b"bo")
    for claim, left in ((b"1", b"a"), (b"2", b"c"), (b"9", b"z"))
    for kpi in (1, 2)
)
TEXTS = b"""claim,id,text,style
Owls see all.,a,They need light.,dry
Owls see all.,e,They hunt by ear.,dry
Bats are blind.,,Bats see well.,warm
Owls are wise.,,Crows outdo them.,
"""
PAIRS = b"""claim,left_text,right_text,gold,kpi
Owls are wise.,Their brains are small.,Crows outdo them.,right,
Bats are blind.,Bats see well.,Some see colour.,,2
"""
RESPONSES = b"""participant,claim,condition,text,after,covariate: age,background: Town
1,1,control,,50,30,Ely
2,1,facts,a,40,,Rye
2,9,facts,new,,41,
3,2,humour,c,45.5,52,
"""
RATINGS = b"annotator,claim,text,kpi,rating\nann,1,a,1,4\nann,9,new,2,3\nbo,1,a,1,5\n"
PERSONAS = b"pseudonym,summary,invented,own_posts\n%s,Doubts it.,1,Who says so\n%s,Trusts it.,1,\n"
PLANS = {
    "judgments": lambda _: plan_judgments(JUDGMENTS, "j.csv", "new"),
    "judgments into a topic": lambda _: plan_judgments(JUDGMENTS, "j.csv", "new", "owls"),
    "responses": lambda _: plan_responses(RESPONSES, "r.csv", "new"),
    "responses into a topic": lambda _: plan_responses(RESPONSES, "r.csv", "new", "owls"),
    "ratings into a topic": lambda _: plan_ratings(RATINGS, "r.csv", "new", "owls"),
    "texts": lambda _: plan_texts(TEXTS, "t.csv", "new"),
    "texts into a topic": lambda _: plan_texts(TEXTS, "t.csv", "owls"),
    "claims": lambda _: plan_claims(b"claim,theme\nOwls see all.,x\nBats bite.,y", "c.csv", "owls"),
    "pairs": lambda _: plan_pairs(PAIRS, "p.csv", "new", "new"),
    "pairs into a draft": lambda _: plan_pairs(PAIRS, "p.csv", "draft", "owls"),
    "posts": lambda topic: plan_posts(b"author,text\nx,One two three\ny,Hi x", "p.csv", topic),
    "personas": lambda topic: plan_personas(PERSONAS % (b"C", b"D"), "p.csv", topic, "Old"),
    "sources": lambda topic: plan_sources(b"claim,title,text\n1,A,B\n2,C,D", "s.csv", topic),
}
each_kind = pytest.mark.parametrize("kind", PLANS)


@pytest.fixture
def owls(db):
    rows = b"""claim,left,left_text,right,right_text
Owls see all.,a,They need light.,b,They miss much.
Owls are wise.,c,Their brains are small.,d,They learn slowly.
"""
    topic = import_pairs(rows, "p.csv", "draft", "owls").topic
    store(lambda: plan_personas(PERSONAS % (b"A", b"B"), "p.csv", topic, "Old"))
    return topic


def everything():
    """All rows, hidden ones too, with each id replaced by its place in its table."""
    models = [
        model
        for app in ("annotation", "agents")
        for model in apps.get_app_config(app).get_models(include_auto_created=True)
    ]
    tables = {model: list(model._base_manager.order_by("pk")) for model in models}
    places = {model: {row.pk: n for n, row in enumerate(rows)} for model, rows in tables.items()}

    def value(row, field):
        held = getattr(row, field.attname)
        if field.is_relation and held:
            return places[field.related_model][held]
        return bool(held) if field.name.endswith(("id", "_at", "token")) else held

    return {
        model.__name__: [[value(row, f) for f in model._meta.concrete_fields] for row in rows]
        for model, rows in tables.items()
    }


def visible(topic):
    """What a reader reaches from the topics."""
    paths = {
        Claim: "topic",
        CounterNarrative: "claim__topic",
        Judgment: "assignment__participant__study__topic",
        Pair: "study__topic",
        Persona: "panel__topic",
        Post: "post_set__topic",
        Source: "claim__topic",
        Study: "topic",
    }
    rows = [model._base_manager.filter(**{path: topic}) for model, path in paths.items()]
    rows += [Topic.objects.all(), Study.objects.all(), topic.techniques, topic.styles, topic.themes]
    return [list(each.order_by("pk").values_list()) for each in rows]


def after_each_batch(monkeypatch, action):
    def insert(*arguments):
        writing.insert(*arguments)
        action()

    monkeypatch.setattr(stage, "insert", insert)


@each_kind
def test_a_plan_only_reads(owls, kind):
    with CaptureQueriesContext(connection) as queries:
        assert PLANS[kind](owls).result.summary()
    statements = [query["sql"] for query in queries]
    assert not [sql for sql in statements if "SELECT" not in sql or " UPDATE" in sql]


@each_kind
def test_batches_give_what_one_transaction_gives_and_show_nothing_before(
    owls, kind, request, monkeypatch
):
    before = visible(owls)
    with transaction.atomic():
        small = store(lambda: PLANS[kind](owls))
        at_once = everything()
        assert visible(owls) != before
        transaction.set_rollback(True)
    request.getfixturevalue("small_batches")
    seen = []
    after_each_batch(monkeypatch, lambda: seen.append((visible(owls), Task.objects.count())))
    large = store(lambda: PLANS[kind](owls))
    assert seen
    assert all(each == (before, 1) for each in seen)
    assert everything() == at_once
    assert (large.summary(), large.warnings) == (small.summary(), small.warnings)


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize("kind", ["judgments", "judgments into a topic", "pairs into a draft"])
def test_a_fault_in_any_batch_leaves_nothing_and_a_second_try_works(owls, kind, monkeypatch):
    before, batches = everything(), []

    def fail_one_later_each_time():
        batches[-1] += 1
        if batches[-1] == len(batches):
            raise MemoryError

    after_each_batch(monkeypatch, fail_one_later_each_time)
    while True:
        batches.append(0)
        try:
            store(lambda: PLANS[kind](owls))
            break
        except MemoryError:
            assert everything() == before
    assert len(batches) > 5
    assert everything() != before


@pytest.mark.usefixtures("small_batches")
def test_judgments_in_batches_come_back_as_the_file_has_them(owls):
    study = import_judgments(JUDGMENTS, "j.csv", "new", "owls").study
    said = [line.split(",") for line in JUDGMENTS.decode().splitlines()[1:]]
    assert [
        (row["annotator"], row["claim"], row["chosen"], bool(row["excluded"]))
        for row in judgment_rows(study)
    ] == [(who, claim, [b, a][int(won)], out == "1") for who, claim, a, b, _, won, _, out in said]
    assert [text.key for text in owls.claims.get(key="1").texts.all()] == ["a", "b", "new"]


@pytest.mark.usefixtures("small_batches")
def test_a_topic_file_in_batches_adds_to_stored_claims(owls):
    file = b"""{slug: owls, name: Owls, stance: Owls are birds., claims: [
        {id: 1, text: Owls see all., correction: No., replies: [{id: x, text: Not by day.}]}]}"""
    assert "1 text. Blank fields filled in: " in merge_topic_file(file, "owls.yaml").changes
    claim = Claim.objects.get(topic__stance="Owls are birds.", correction="No.")
    assert [text.key for text in claim.texts.all()] == ["a", "b", "x"]


def with_a_rival(make_plan, rival, times=1):
    """The rival acts between the reading and the storing."""
    left = [rival] * times

    def plan_and_wait():
        made = make_plan()
        if left:
            left.pop()()
        return made

    return store(plan_and_wait)


@pytest.fixture(params=["at once", "in batches"])
def either_way(request, monkeypatch):
    if request.param == "in batches":
        request.getfixturevalue("small_batches")
        monkeypatch.setattr(basis, "COMPARED_UNDER_LOCK", 0)


@pytest.mark.usefixtures("either_way")
class TestRivals:
    def test_the_same_file_is_stored_once(self, db):
        result = with_a_rival(
            lambda: PLANS["judgments"](None), lambda: import_judgments(JUDGMENTS, "j.csv", "new")
        )
        assert (result.added, result.unchanged, Judgment._base_manager.count()) == (0, 12, 12)
        assert Topic._base_manager.count() == 1

    def test_another_file_keeps_the_short_name_that_it_took_first(self, owls):
        other = JUDGMENTS.replace(b"\nann,", b"\ncy,")
        with pytest.raises(InputError, match="already exists, with other content"):
            with_a_rival(
                lambda: PLANS["judgments into a topic"](owls),
                lambda: import_judgments(other, "j.csv", "new", "owls"),
            )
        assert Judgment._base_manager.count() == 12

    def test_two_files_of_texts_draw_different_ids(self, owls):
        one, two = (b"claim,text\n1,%s one.\n2,%s two." % (w, w) for w in (b"My", b"Your"))
        with_a_rival(
            lambda: plan_texts(one, "t.csv", "owls"), lambda: import_texts(two, "t.csv", "owls")
        )
        assert list(CounterNarrative.objects.values_list("key", flat=True)) == list("abcd1234")

    def test_a_text_rejected_meanwhile_stays_rejected(self, owls):
        texts = CounterNarrative.objects.filter(key="a")
        with_a_rival(
            lambda: plan_texts(TEXTS, "t.csv", "owls"), lambda: texts.update(status="rejected")
        )
        assert texts.values_list("status", "style__key").get() == ("rejected", "dry")

    def test_a_study_that_opens_meanwhile_freezes_its_wording(self, owls):
        file = b"claim,id,text\n1,a,They need some light.\n1,b,They miss a lot."
        result = with_a_rival(
            lambda: plan_texts(file, "t.csv", "owls", update=True),
            lambda: open_study(Study.objects.get()),
        )
        assert result.updates.made() == 0
        assert CounterNarrative.objects.get(key="a").text == "They need light."

    def test_a_topic_that_never_rests_is_left_alone(self, owls):
        with pytest.raises(InputError, match="changed each of the 5 times"):
            with_a_rival(
                lambda: plan_texts(TEXTS, "t.csv", "owls"),
                lambda: owls.claims.create(key=f"k{owls.claims.count()}"),
                times=5,
            )
        assert CounterNarrative._base_manager.count() == 4


def just_before_the_lock(monkeypatch, rival):
    """In a topic so large that the last step cannot compare all of its texts."""

    def holds(self, under_lock):
        result = really(self, under_lock)
        if left and not under_lock:
            left.pop()()
        return result

    left, really = [rival], plan.Plan.holds
    monkeypatch.setattr(basis, "COMPARED_UNDER_LOCK", 0)
    monkeypatch.setattr(plan.Plan, "holds", holds)


def test_a_text_withdrawn_at_the_last_moment_stays_withdrawn(owls, monkeypatch):
    texts = CounterNarrative.objects.filter(key="a")
    just_before_the_lock(monkeypatch, lambda: withdraw_text(texts.get(), "Rude."))
    import_texts(TEXTS, "t.csv", "owls")
    assert texts.values_list("status", "style__key").get() == ("rejected", "dry")


def test_an_id_taken_at_the_last_moment_has_the_file_read_again(owls, monkeypatch):
    texts = CounterNarrative.objects.filter(claim__key="1")
    just_before_the_lock(monkeypatch, lambda: texts.filter(key="b").update(key="1"))
    import_texts(b"claim,text\n1,They hunt by ear.", "t.csv", "owls")
    assert [text.key for text in texts] == ["a", "1", "2"]


@pytest.mark.usefixtures("small_batches")
def test_an_import_that_slept_until_its_rows_were_cleared_starts_again(owls, monkeypatch):
    def wake_up_late():
        Task.objects.update(lease_expires_at=timezone.now())
        discard_leftovers()

    just_before_the_lock(monkeypatch, wake_up_late)
    assert import_judgments(JUDGMENTS, "j.csv", "new", "owls").added == 12
    assert (Judgment._base_manager.count(), Topic._base_manager.count()) == (12, 1)


@pytest.mark.parametrize(
    ("limit", "row"), [("MAX_MOVED", b"1,,Text %d.,\n"), ("MAX_CHANGED", b"1,%c,,dry\n")]
)
def test_the_last_step_has_limits_that_a_new_topic_lacks(owls, monkeypatch, limit, row):
    owls.styles.create(key="dry", name="Dry")
    CounterNarrative.objects.update(text="")
    monkeypatch.setattr(plan, limit, 1)
    header = b"claim,id,text,style\n"
    assert plan_texts(header + row % ord("a"), "t.csv", "owls").result.added == 1
    with pytest.raises(InputError, match="Import it in parts, or into a new topic"):
        plan_texts(header + row % ord("a") + row % ord("b"), "t.csv", "owls")
    assert import_texts(TEXTS, "t.csv", "new").added == 4


def test_an_opened_study_takes_only_so_many_pairs_at_a_time(owls, monkeypatch):
    open_study(Study.objects.get())
    monkeypatch.setattr("annotation.allocation.bulk.limits.MAX_ADDED_AT_ONCE", 2)
    with pytest.raises(InputError, match="in parts"):
        plan_pairs(PAIRS, "p.csv", "draft", "owls")
    assert import_pairs(PAIRS.rsplit(b"\n", 2)[0], "p.csv", "draft", "owls").added == 1


def test_judgments_of_too_many_new_texts_go_in_whole_after_their_texts(owls, monkeypatch):
    rows = (f"ann,1,1,x{n},Left {n}.,y{n},Right {n}.,1\n" for n in range(3))
    file = f"annotator,claim,kpi,left,left_text,right,right_text,left_chosen\n{''.join(rows)}"
    monkeypatch.setattr(plan, "MAX_MOVED", 3)
    with pytest.raises(InputError, match="first import their texts, in parts"):
        import_judgments(file.encode(), "j.csv", "new", "owls")
    for key, side in (("x", "Left"), ("y", "Right")):
        texts = "".join(f"1,{key}{n},{side} {n}.\n" for n in range(3))
        import_texts(f"claim,id,text\n{texts}".encode(), "t.csv", "owls")
    assert import_judgments(file.encode(), "j.csv", "new", "owls").added == 3
