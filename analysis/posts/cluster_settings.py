"""The clustering's defaults and limits. Forms read them without loading scikit-learn."""

# HDBSCAN on the raw embeddings is many times slower, and no better.
DIMENSIONS = 50
# HDBSCAN's time grows with the square of this.
MOST_FITTED = 20_000
MOST_MAPPED = 1_500
TYPICAL_POSTS = 10
KEYWORDS = 6
# HDBSCAN gives each common wording of a claim its own cluster. Those this alike are joined.
JOIN_FROM = 0.6


def default_min_size(n_posts: int) -> int:
    return max(5, round(n_posts / 200))


def check_min_size(min_size: int, n_posts: int) -> None:
    if min_size < 2:
        raise ValueError("The smallest cluster must have at least 2 posts.")
    if n_posts < 2 * min_size:
        raise ValueError(
            f"There are too few posts: two clusters of {min_size:,} need {2 * min_size:,} "
            f"different ones, and there are {n_posts:,}. Bring more, or allow smaller clusters."
        )
