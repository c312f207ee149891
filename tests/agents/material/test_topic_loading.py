import json
import re
from pathlib import Path

import pytest
import yaml
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from agents.material.topic_loading import load_topic, merge_topic_file
from agents.models import Panel, Persona
from annotation.defaults import DEFAULT_KPIS
from annotation.errors import InputError
from annotation.models import Claim, CounterNarrative, Kpi, Style, Technique, Theme, Topic
from annotation.topic_files.document import Document

pytestmark = pytest.mark.django_db

MODELS = [Topic, Theme, Technique, Style, Kpi, Claim, CounterNarrative, Panel, Persona]
BATS = """\
slug: bats
name: Bats
stance: Bats are misunderstood.
themes:
  - {id: senses, name: Senses}
claims:
  - id: 1
    text: Bats are blind.
    theme: senses
    correction: All bats can see.
    replies:
      - {id: 1, text: Every bat can see., technique: 1, style: 5}
      - {id: 2, text: Fruit bats find food by sight.}
  - id: 2
    text: Bats are rodents.
panels:
  - name: Doubters
    personas:
      - pseudonym: Attic owner
        invented: true
        summary: Dislikes bats.
        own_posts: [They bump about., They squeak.]
      - pseudonym: Night walker
        invented: false
        summary: Ducks at dusk.
        own_posts: [One flew at me.]
"""


def load(text=BATS):
    return merge_topic_file(text.encode(), "bats.yaml").topic


def edited(old, new):
    assert BATS.count(old) == 1
    return BATS.replace(old, new)


def everything():
    return {model: list(model.objects.values()) for model in MODELS}


def combinations(topic):
    return list(topic.kpis.values_list("slug", "default_technique__key", "default_style__key"))


class TestReading:
    def test_a_file_becomes_a_topic_with_approved_texts(self):
        topic = load()
        claim = topic.claims.get(key="1")
        assert (topic.slug, topic.stance) == ("bats", "Bats are misunderstood.")
        assert (claim.theme.name, claim.correction) == ("Senses", "All bats can see.")
        fields = ("key", "text", "technique__key", "style__key", "status", "origin")
        assert list(claim.texts.values_list(*fields)) == [
            ("1", "Every bat can see.", "1", "5", "approved", "supplied"),
            ("2", "Fruit bats find food by sight.", None, None, "approved", "supplied"),
        ]
        assert [persona.invented for persona in Persona.objects.all()] == [True, False]

    @pytest.mark.parametrize("typed", ["no", "007", "1.10", "2024-01-02", "1e3", "12:30"])
    def test_scalars_stay_as_typed(self, typed):
        claim = load(f"slug: a\nname: A\nclaims:\n- id: {typed}\n  text: {typed}").claims.get()
        assert (claim.key, claim.text) == (typed, typed)

    @pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
    def test_files_saved_on_windows(self, encoding):
        content = edited("name: Bats", "name: Bâts").replace("\n", "\r\n").encode(encoding)
        assert merge_topic_file(content, "bats.yaml").topic.name == "Bâts"

    def test_json_with_tabs_nulls_and_escaped_emoji(self):
        data = yaml.safe_load(BATS) | {"name": "Bats 🦇", "description": None}
        topic = merge_topic_file(json.dumps(data, indent="\t").encode(), "bats.json").topic
        assert (topic.name, topic.description, topic.claims.count()) == ("Bats 🦇", "", 2)

    @given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
    def test_any_json_string_is_read_back(self, text):
        assert Document(json.dumps({"text": text}).encode(), "a.json").data == {"text": text}

    def test_quoted_hashtags_and_real_comments(self):
        topic = load(edited("Bats are rodents.", '"Rodents! #Bats"  #checked') + "# The end\n")
        assert topic.claims.get(key="2").text == "Rodents! #Bats"

    def test_the_manuals_example_loads(self):
        manual = (Path(__file__).parents[3] / "docs" / "topics.md").read_text(encoding="utf-8")
        topic = load(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
        assert topic.claims.get().texts.count() == 2


class TestDefaults:
    def test_omitted_lists_are_the_shared_ones(self):
        topic = load()
        assert list(topic.kpis.values(*DEFAULT_KPIS[0])) == DEFAULT_KPIS
        assert (topic.techniques.count(), topic.styles.count()) == (13, 10)

    def test_listed_kpis_keep_the_defaults_that_they_do_not_change(self):
        topic = load(
            BATS + "kpis:\n- {slug: shareability, default_style: 7}\n"
            "- {slug: persuasiveness, default_technique: ''}\n"
            "- {slug: clarity, name: Clarity, question: Which is clearer}\n"
        )
        assert combinations(topic) == [
            ("shareability", "6", "7"),
            ("persuasiveness", None, "3"),
            ("clarity", None, None),
        ]
        assert topic.kpis.first().question == DEFAULT_KPIS[2]["question"]

    def test_winning_ids_do_not_apply_to_a_files_own_techniques(self):
        topic = load(BATS + "techniques: [{id: 1, name: Proof}, {id: 12, name: Verse}]")
        assert topic.techniques.count() == 2
        assert combinations(topic)[0] == ("persuasiveness", None, "3")


class TestPersonas:
    def test_contrasting_posts_are_drawn_from_the_others(self):
        load()
        drawn = [persona.contrasting_posts for persona in Persona.objects.all()]
        assert drawn == [["One flew at me."], ["They squeak."]]

    @pytest.mark.parametrize("posts", [[], ["I like them."]])
    def test_given_contrasting_posts_are_used(self, posts):
        load(BATS + f"        contrasting_posts: {posts}\n")
        assert Persona.objects.last().contrasting_posts == posts

    def test_handles_in_posts_are_masked(self):
        load(edited("One flew at me.", '"Ask @bat_fan99."'))
        assert Persona.objects.last().own_posts == ["Ask @someone."]
        assert "bat_fan99" not in str(everything())


class TestLoadingAgain:
    def test_nothing_changes(self):
        first = load()
        before = everything()
        assert load() == first
        assert everything() == before

    @pytest.mark.parametrize(
        ("model", "edit"),
        [
            (Topic, {"stance": "Edited", "max_words": 20}),
            (Kpi, {"question": "Edited"}),
            (Kpi, {"slug": "edited"}),
            (Technique, {"name": "Edited"}),
            (Style, {"key": "edited"}),
            (Claim, {"text": "Edited"}),
            (Claim, {"key": "edited", "correction": "Edited"}),
            (CounterNarrative, {"text": "Edited"}),
            (CounterNarrative, {"key": "edited", "status": "rejected"}),
            (Panel, {"name": "Edited"}),
            (Persona, {"pseudonym": "Edited"}),
            (Persona, {"summary": "Edited", "own_posts": ["Edited"]}),
        ],
    )
    def test_edits_are_kept_and_reported(self, model, edit):
        load()
        model.objects.filter(pk=model.objects.first().pk).update(**edit)
        before = everything()
        again = merge_topic_file(BATS.encode(), "bats.yaml")
        assert everything() == before
        assert len(again.differences) == 1

    def test_what_is_missing_is_added(self):
        load()
        CounterNarrative.objects.get(key="2").delete()
        Persona.objects.last().delete()
        Claim.objects.update(correction="")
        again = merge_topic_file(BATS.encode(), "bats.yaml")
        assert again.changes == "Added 1 text, 1 persona. Blank fields filled in: 1."
        assert CounterNarrative.objects.get(key="2").claim.correction == "All bats can see."

    def test_rows_known_only_by_id_get_their_wording(self):
        claim = Claim.objects.create(topic=Topic.objects.create(slug="bats", name="B"), key="1")
        text = CounterNarrative.objects.create(claim=claim, key="2")
        load()
        text = CounterNarrative.objects.get(pk=text.pk)
        assert (text.claim.text, text.text) == ("Bats are blind.", "Fruit bats find food by sight.")

    def test_replies_follow_their_claims_wording_when_ids_are_swapped(self):
        topic = Topic.objects.create(slug="bats", name="Bats")
        rodents = Claim.objects.create(topic=topic, key="1", text="Bats are rodents.")
        blind = Claim.objects.create(topic=topic, key="2", text="Bats are blind.")
        load()
        assert (topic.claims.count(), blind.texts.count(), rodents.texts.count()) == (2, 2, 0)

    @pytest.mark.parametrize(
        ("stored", "message"),
        [
            ("Owls are wise.", r"line 7 \(claim 1\): the stored claim 1 reads 'Owls are wise.'"),
            ("Bats are rodents.", r"line 7 \(claim 1\): the topic uses '1' for another entry"),
        ],
    )
    def test_replies_never_go_to_another_claim_with_the_same_id(self, stored, message):
        topic = Topic.objects.create(slug="bats", name="Bats")
        Claim.objects.create(topic=topic, key="1", text=stored)
        before = everything()
        with pytest.raises(InputError, match=message):
            load()
        assert everything() == before

    def test_a_claim_with_other_wording_does_not_get_the_files_correction(self):
        load()
        Claim.objects.filter(key="1").update(text="Owls are wise.", correction="")
        assert load().claims.get(key="1").correction == ""

    def test_a_conflict_among_personas_undoes_the_rest(self):
        load()
        Persona.objects.first().delete()
        Persona.objects.update(pseudonym="Attic owner")
        Claim.objects.get(key="2").delete()
        before = everything()
        with pytest.raises(InputError, match="the topic uses 'Attic owner' for another entry"):
            load()
        assert everything() == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# Nothing\n", "bats.yaml: the file is empty"),
        ("claim,text\n1,Hello\n", "line 1: the file must be a set of `name: value` lines"),
        ("[\n" * 5000, "nested too deeply"),
        (edited("slug: bats\n", ""), "line 1: `slug` is missing"),
        (edited("slug: bats", "slug: my bats"), "line 1: `slug` may hold only letters"),
        (edited("name: Bats", "name: " + "B" * 201), "line 2: `name` should have at most 200"),
        (edited("name: Bats", "name: B\x07"), "line 2: the control character U+0007"),
        (edited("name: Bats", r'name: "B\0"'), "line 2: the control character U+0000"),
        (edited("name: Bats", r'name: "\ud83e"'), "line 2: a \\u escape is only half"),
        (BATS + "name: Again\n", "line 27: `name` was already given on line 2"),
        (BATS + "max_words: many\n", "line 27: `max_words` must be a whole number"),
        (BATS + "max_words: 4\n", "line 27: `max_words` should be greater than or equal to 5"),
        (BATS + "kpis: []\n", "line 27: `kpis` is empty"),
        (BATS + "kpis: [{slug: wit, name: Wit}]\n", "line 27 (KPI wit): `question` is missing"),
        (BATS + "styles: &a []\ntechniques: *a\n", "line 28: aliases (*name) are not supported"),
        (
            edited("correction:", "corection:"),
            "line 10 (claim 1): `corection` is not a known key; the nearest is `correction`",
        ),
        (edited("Bats are rodents.", "Fact: rodents"), "line 15: not valid YAML"),
        (edited("Bats are rodents.", "Rodents #Bats"), "line 15: #Bats would be dropped"),
        (edited("Bats are rodents.", "' '"), "line 15 (claim 2): `text` is empty"),
        (edited("Bats are rodents.", "[a, b]"), "line 15 (claim 2): `text` must be text"),
        (edited("Bats are rodents.", "Bats are blind."), "line 15 (claim 2): `text` is the same"),
        (edited("- id: 2", "- id: 1"), "line 14 (claim 1): `id` is the same as in entry no. 1"),
        (edited("{id: 2, ", "{"), "line 13 (claim 1, reply no. 2): `id` is missing"),
        (edited("style: 5", "style: 11"), "line 12 (claim 1, reply 1): there is no style '11'"),
        (edited("theme: senses", "theme: x"), "no theme 'x'; choose from the ids senses"),
        (edited("Night walker", "Attic owner"), "(panel no. 1, persona no. 2): `pseudonym` is the"),
        (edited("Night walker", "'@walker'"), "`pseudonym` looks like a handle"),
        (edited("        invented: false\n", ""), "persona no. 2): `invented` is missing"),
    ],
    ids=lambda value: value[-45:],
)
def test_a_bad_file_names_the_place_and_cause_and_writes_nothing(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(text)
    assert not any(everything().values())


def test_another_encoding_is_read_with_a_warning():
    name = "Les chauves-souris, la vérité"
    loaded = merge_topic_file(edited("name: Bats", f"name: {name}").encode("cp1252"), "bats.yaml")
    assert loaded.topic.name == name
    assert "not UTF-8" in loaded.differences[0]


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        load_topic(str(tmp_path))


def test_the_command_says_what_it_added_and_what_it_kept(tmp_path, capsys):
    path = tmp_path / "bats.yaml"
    path.write_text(BATS)
    call_command("load_topic", str(path))
    assert "2 claims, 2 texts, 1 panel, 2 personas." in capsys.readouterr().out
    path.write_text(edited("All bats can see.", "They see."))
    call_command("load_topic", str(path))
    out, err = capsys.readouterr()
    assert out == "bats: Nothing to add.\n"
    assert "line 7 (claim 1): kept what is stored, which differs in: correction" in err


def test_the_command_lists_the_shipped_topics_for_an_unknown_name():
    with pytest.raises(CommandError, match="shipped topics are: everyday-myths, war-narratives"):
        call_command("load_topic", "everyday")
