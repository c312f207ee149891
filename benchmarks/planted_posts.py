"""Synthetic posts on known topics, to test and time claim extraction. No person wrote them."""

import random

# Each topic is a harmless myth: ways to name its subject, and ways to make its claim.
TOPICS = {
    "goldfish": (
        ["a goldfish", "your pet goldfish", "any goldfish in a bowl", "the average goldfish"],
        [
            "forgets everything after three seconds",
            "has a memory that lasts only moments",
            "cannot remember its last lap of the tank",
            "has no long-term memory at all",
        ],
    ),
    "wall": (
        ["the Great Wall of China", "China's Great Wall", "that huge wall in China"],
        [
            "is visible from space with the naked eye",
            "can be seen by astronauts on the Moon",
            "is the only building you can spot from orbit",
        ],
    ),
    "lightning": (
        ["lightning", "a lightning bolt", "lightning in a thunderstorm"],
        [
            "never strikes the same place twice",
            "will not hit a spot that it has already struck",
            "avoids any tree that was struck before",
        ],
    ),
    "brain": (
        ["the human brain", "your brain", "an ordinary person's brain"],
        [
            "only runs at ten per cent of its capacity",
            "leaves ninety per cent of its neurons unused",
            "is mostly idle and waiting to be unlocked",
        ],
    ),
    "sugar": (
        ["sugar", "too much candy", "a sugary birthday cake"],
        [
            "makes children hyperactive",
            "sends kids bouncing off the furniture",
            "gives toddlers a wild sugar rush",
        ],
    ),
    "knuckles": (
        ["cracking your knuckles", "popping your finger joints", "knuckle cracking"],
        [
            "causes arthritis in old age",
            "wears the cartilage out of your hands",
            "ruins your joints for good",
        ],
    ),
    "bats": (
        ["a bat", "every bat in a cave", "the common bat"],
        ["is completely blind", "cannot see a thing as it flies", "has eyes that do not work"],
    ),
    "gum": (
        ["swallowed chewing gum", "bubble gum that you swallow", "a gulped piece of gum"],
        [
            "stays in your stomach for seven years",
            "can never be digested",
            "sticks inside your gut for years",
        ],
    ),
}
OPENINGS = [
    "",
    "Honestly,",
    "Reminder:",
    "People forget that",
    "It is obvious that",
    "Fun fact:",
    "I keep saying that",
    "Everyone knows that",
    "Just learned that",
    "No joke,",
    "Look,",
    "My uncle swears that",
    "They never tell you that",
    "Say what you like, but",
    "I read somewhere that",
    "For the last time,",
    "We were always told that",
    "Trust me,",
    "Not many realise that",
    "A friend reminded me that",
    "You have to admit that",
]
CLOSINGS = [
    "",
    "Look it up.",
    "Pass it on.",
    "Think about that.",
    "Wild, right?",
    "True story.",
    "Prove me wrong.",
    "That is just how it is.",
    "Nobody talks about it.",
    "Simple as that.",
    "I will not argue about this.",
    "Tell your friends.",
    "It explains a lot.",
    "Who knew?",
    "Makes you wonder.",
    "Do your own research.",
    "Still amazes me.",
    "End of discussion.",
]
ASIDES = [
    "",
    "Good morning, all.",
    "Anyway, back to work.",
    "More later.",
    "Thoughts?",
    "Sigh.",
    "Happy Friday.",
    "Had to share.",
    "Rant over.",
    "Thanks for reading.",
    "Just saying.",
]
STRAY_WORDS = [
    "bus",
    "late",
    "kettle",
    "garden",
    "invoice",
    "holiday",
    "guitar",
    "ladder",
    "parcel",
    "rain",
    "football",
    "recipe",
    "meeting",
    "printer",
    "bicycle",
    "museum",
    "curtain",
    "ticket",
    "neighbour",
    "novel",
    "battery",
    "carpet",
    "airport",
    "soup",
    "jacket",
    "mortgage",
    "puzzle",
    "concert",
    "pillow",
    "traffic",
    "dentist",
    "camera",
    "laundry",
    "picnic",
    "tunnel",
    "library",
]
STRAY = "stray"


def planted_posts(
    n_posts: int, n_topics: int = len(TOPICS), stray_share: float = 0.1, seed: int = 0
) -> dict[str, str]:
    """Different posts, each with its topic. Stray ones are jumbles of everyday words."""
    rng = random.Random(seed)
    topics = list(TOPICS)[:n_topics]
    posts: dict[str, str] = {}
    for _ in range(100 * n_posts):
        if len(posts) == n_posts:
            return posts
        if len(posts) < stray_share * n_posts:
            topic, statement = STRAY, " ".join(rng.sample(STRAY_WORDS, rng.randint(3, 9)))
        else:
            topic = rng.choice(topics)
            statement = " ".join(rng.choice(ways) for ways in TOPICS[topic])
        parts = rng.choice(OPENINGS), f"{statement}.", rng.choice(CLOSINGS), rng.choice(ASIDES)
        posts[" ".join(filter(None, parts))] = topic
    raise ValueError(f"{n_topics} topics cannot give {n_posts:,} different posts.")
