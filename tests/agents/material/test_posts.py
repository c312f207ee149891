import json

import pytest
from django.core import serializers
from django.core.management import CommandError

from agents.material.handles import Authors, mask_post
from agents.material.posts.cleaning import words
from agents.material.posts.importing import import_posts
from agents.models import Post, PostSet
from annotation.errors import InputError
from annotation.models import Topic
from tests.agents.studying import csv_bytes
from tests.factories import command


def stored(post_set):
    return list(post_set.posts.values_list("author", "text"))


@pytest.mark.parametrize(
    ("post", "masked"),
    [
        ("Hi @sky_99, and .@Moon.", "Hi @someone, and .@someone."),
        ("cc @a@example.test and \uff20wide", "cc @someone and @someone"),
        ("月は@tsuki です", "月は@someone です"),
        ("See https://example.test/sky_99/status/1 now", "See [link] now"),
        ("See example.test/sky_99 or www.example.test", "See [link] or [link]"),
        ("Mail first.last@example.test or u/sky-99", "Mail @someone or @someone"),
        (r"True\n@jane\nu/joe\nsky_99", r"True\n@someone\n@someone\n@someone"),
        ("RT@jane: thanks@joe, sh@t", "RT@someone: thanks@someone, sh@t"),
        ("The anti-sky_99 lot, or sky_99.He", "The anti-@someone lot, or @someone.He"),
        ("Ask Sky_99. It is 5 @ £2, and/or 3.5/10", "Ask @someone. It is 5 @ £2, and/or 3.5/10"),
    ],
)
def test_handles_addresses_and_links_are_masked(post, masked):
    assert mask_post(post, Authors(["sky_99"])) == masked


@pytest.mark.parametrize(
    ("handle", "post", "masked"),
    [
        ("owlfan", "As OWLFAN's #OwlFan says", "As @someone's #@someone says"),
        ("NIGHTJAR", "ask nightjar, not nightjars", "ask @someone, not nightjars"),
        ("jo-ann", "Jo-Ann and @jo-ann agree", "@someone and @someone agree"),
        ("Mary O'Neil", "cc @mary  o'neil today", "cc @someone today"),
        ("sky", "see _sky_ and @fan_sky", "see _@someone_ and @someone"),
        ("tsuki", "月はtsukiです", "月は@someoneです"),
        ("月子", "昨日月子が言った", "昨日@someoneが言った"),
        ("Филин", "ФИЛИН прав", "@someone прав"),
        ("Zo\u00eb", "Zoe\u0308 knows", "@someone knows"),
        ("123456789", "user 123456789 lies", "user @someone lies"),
        ("17", "17 owls died", "17 owls died"),
    ],
)
def test_an_authors_handle_is_masked_however_it_is_written(topic, handle, post, masked):
    content = csv_bytes(("author", "text"), ("other one", post), (handle, "So true"))
    assert stored(import_posts(content, "p.csv", topic).post_set)[0][1] == masked


def test_no_handle_is_stored_and_one_author_keeps_one_pseudonym(topic):
    content = csv_bytes(
        ("Screen name", "Full text", "user_id"),
        ("@Sky_99", "The Moon is cheese &amp; wine, says MoonFan", "17"),
        ("MoonFan", "RT @sky_99: The moon is cheese & wine, says moonfan!", "18"),
        ("sky_99", "Give peace a chance https://example.test/Sky_99", "17"),
        ("peace", "So true", "19"),
        ("[deleted]", "Nobody wrote this one", ""),
        ("peace", "", "19"),
    )
    result = import_posts(content, "sky_99.csv", topic)
    assert stored(result.post_set) == [
        ("Author 1", "The Moon is cheese & wine, says @someone"),
        ("Author 2", "RT @someone: The moon is cheese & wine, says @someone!"),
        ("Author 1", "Give @someone a chance [link]"),
        ("Author 3", "So true"),
        ("", "Nobody wrote this one"),
    ]
    assert list(Post.objects.values_list("place", flat=True)) == [0, None, 1, None, 2]
    everything = serializers.serialize("json", [result.post_set, *Post.objects.all()]).lower()
    assert [name for name in ("sky_99", "moonfan") if name in everything] == []
    for warning in ("by the column 'Screen name'", "1 row with no text", "named for 1 post"):
        assert warning in " ".join(result.warnings)


def test_the_same_posts_in_another_format_add_nothing(topic):
    first = import_posts(csv_bytes(("author", "text"), ("a", "One two three")), "a.csv", topic)
    lines = json.dumps({"handle": "A", "tweet": "One two three"}).encode()
    again = import_posts(lines, "a.jsonl", topic, "Other")
    assert (again.post_set, again.is_new, Post.objects.count()) == (first.post_set, False, 1)
    with pytest.raises(InputError, match="other posts under the name 'Posts 1'"):
        import_posts(b"text\nFour five six", "b.csv", topic, "Posts 1")


def test_posts_without_spaces_have_words():
    assert len(words("月はチーズ")) == 5
    assert words("ЛУНА, это сыр!") == ("луна", "это", "сыр")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"author,words\na,b", "no column 'text'"),
        (b"author,text\na,", "empty in every row"),
        (b"author,text\n1.23E+18,One two three", "rounded this id"),
    ],
)
def test_a_bad_file_leaves_nothing_written(db, tmp_path, content, message):
    (tmp_path / "posts.csv").write_bytes(content)
    with pytest.raises(CommandError, match=message):
        command("import_posts", tmp_path / "posts.csv", "--topic", "new")
    assert (Topic.objects.count(), PostSet.objects.count()) == (0, 0)


def test_a_reddit_prefix_is_no_part_of_a_handle_and_a_stop_is_no_handle(topic):
    rows = ("u/sky_99", "It is sky_99 again"), ("/u/Sky_99.", "Pi is 3.14"), (".", "RT@jane: So")
    found = stored(import_posts(csv_bytes(("author", "text"), *rows), "p.csv", topic).post_set)
    assert found[:2] == [("Author 1", "It is @someone again"), ("Author 1", "Pi is 3.14")]
    assert words(found[2][1]) == ("so",)


@pytest.mark.parametrize(
    "author", ["Owl Fan (@sky_99)", "https://owls.example/sky_99/", "sky_99@owls.example"]
)
def test_a_handle_within_an_authors_cell_is_masked(topic, author):
    content = csv_bytes(("author", "text"), ("other one", "Ask Sky_99 now"), (author, "So true"))
    assert stored(import_posts(content, "p.csv", topic).post_set)[0][1] == "Ask @someone now"


def test_tweets_are_told_apart_by_handle_and_not_by_the_name_shown(topic):
    tweets = [{"text": "So true", "user": {"name": "Jo", "screen_name": name}} for name in "xy"]
    assert import_posts(json.dumps(tweets).encode(), "p.json", topic).post_set.authors == 2
