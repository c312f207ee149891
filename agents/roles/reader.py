"""How a persona is put to a model, in the roles that only answer questions."""

from agents.roles.materials import Reader
from agents.roles.prompts import bullets

NO_POSTS = "Never write a post in this reader's voice."
# How a persona is put to a model, wherever it only answers questions.
READER = f"""\
You stand in for one reader in a research panel. {NO_POSTS}

The reader: $summary

Posts by this reader:
$own_posts

Posts by other people, for contrast:
$contrasting_posts"""
READER_SAFEGUARDS = (NO_POSTS,)


def reader_fields(reader: Reader) -> dict[str, object]:
    return {
        "summary": reader.summary,
        "own_posts": bullets(reader.own_posts),
        "contrasting_posts": bullets(reader.contrasting_posts),
    }
