from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.material.posts.cleaning import words
from agents.material.sampling import Sizes, draw_material
from annotation.errors import InputError


def posts_by(author, number):
    return [(author, f"{author}x{n} {author}y{n} {author}z{n}") for n in range(number)]


def test_the_most_active_authors_get_the_papers_numbers_of_posts():
    posts = [post for n in range(12) for post in posts_by(f"a{n}", 14 + n)]
    material, warnings = draw_material(posts, Sizes(personas=6), seed=0)
    assert ([own.pseudonym for own in material], warnings) == (
        [f"a{n}" for n in range(11, 5, -1)],
        [],
    )
    author = {post: name for name, post in posts}
    for own in material:
        assert (len(own.held_out_posts), len(own.own_posts)) == (5, 10)
        assert {author[p] for p in own.held_out_posts + own.summarised_posts} == {own.pseudonym}
        others = Counter(author[post] for post in own.contrasting_posts)
        assert others == {other.pseudonym: 2 for other in material if other is not own}
    assert draw_material(posts, Sizes(personas=6), seed=0)[0] == material
    assert draw_material(posts, Sizes(personas=6), seed=1)[0] != material


@given(st.integers(0, 10**6))
def test_no_copy_of_a_held_out_post_is_used_for_anyone(seed):
    originals = [post for name in "abc" for post in posts_by(name, 25)]
    disguises = ["{}!", "RT @someone: {}", "As they say, {} [link]", "@someone {}"]
    copies = [
        ("abc"[n % 3], disguises[n % 4].format(post.upper()))
        for n, (_, post) in enumerate(originals[::2])
    ]
    material, _ = draw_material(originals + copies, Sizes(own=3), seed)
    held = {word for own in material for post in own.held_out_posts for word in words(post)}
    used = {
        word
        for own in material
        for post in (*own.summarised_posts, *own.own_posts, *own.contrasting_posts)
        for word in words(post)
    }
    assert len(material) == 3
    assert held & used <= {"as", "they", "say"}


def test_what_is_not_an_authors_own_is_not_used():
    shared = [(name, "The very same slogan") for name in "ab"]
    posts = [*posts_by("a", 2), *posts_by("b", 2), *shared, ("a", "RT @someone: One two three")]
    material, warnings = draw_material(posts, Sizes(held_out=0, own=2), 0)
    assert [len(own.summarised_posts) for own in material] == [2, 2]
    assert "Not used: 3 of 7 posts" in warnings[0]
    assert "2 authors were taken, not 18" in warnings[1]


def test_too_few_posts_get_the_arithmetic():
    with pytest.raises(InputError, match=r"15 different posts each.*have 1.*one author is 20"):
        draw_material(posts_by("a", 20) + posts_by("b", 14), Sizes(), 0)
