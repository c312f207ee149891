# Invented for the release tests, by a language model. No persona or post is a real person's.
slug: bats
name: Myths about bats
stance: Bats are misunderstood. Replies say what is known about them.
kpis:
  - slug: persuasiveness
    default_technique: 1
    default_style: 1
  - slug: shareability
    default_technique: 2
    default_style: 2
techniques:
  - {id: 1, name: Correction, definition: Say what is true.}
  - {id: 2, name: Question, definition: Ask what the claim cannot answer.}
styles:
  - {id: 1, name: Plain, definition: Short and sober.}
  - {id: 2, name: Playful, definition: Light and kind.}
themes:
  - {id: senses, name: Senses}
  - {id: danger, name: Danger}
claims:
  - id: 1
    text: Bats are blind.
    theme: senses
    correction: All bats can see.
    replies:
      - {id: 1, technique: 1, style: 1, text: Every species of bat can see.}
      - {id: 2, technique: 1, style: 2, text: Bats have eyes and use them. Sonar is the bonus 🦇}
      - {id: 3, technique: 2, style: 1, text: "How would a blind fruit bat find ripe figs?"}
      - {id: 4, technique: 2, style: 2, text: "Blind? Then what are those big eyes for, décor?"}
      - {id: 5, technique: 1, style: 1, text: "Many bats steer by sight at dusk, and by echo later."}
      - {id: 6, technique: 2, style: 2, text: "=Who told the bats? They keep looking at things."}
  - id: 2
    text: Bats fly into people's hair.
    theme: danger
    correction: Bats avoid obstacles far finer than hair.
    replies:
      - {id: 1, technique: 1, style: 1, text: A bat that swoops near you is chasing insects.}
      - {id: 2, technique: 1, style: 2, text: Your hair is safe. The midges above it are not.}
      - {id: 3, technique: 2, style: 1, text: "If bats can dodge wires, why would they hit a head?"}
      - {id: 4, technique: 2, style: 2, text: "What would a bat want there, a perm?"}
      - {id: 5, technique: 1, style: 1, text: Bats build no nests and have no use for hair.}
      - {id: 6, technique: 2, style: 2, text: "Ever met anyone who had to comb out a bat?"}
  - id: 3
    text: Bats are flying mice.
    claim_set: pilot
panels:
  - name: Doubters
    personas:
      - pseudonym: Attic owner
        invented: true
        summary: Trusts old sayings and dislikes lectures.
        own_posts: [Something rustles in my roof every night.]
      - pseudonym: Night walker
        invented: true
        summary: Walks a dog at dusk and wants proof.
        own_posts: [One came straight at me by the canal.]
      - pseudonym: Gardener
        invented: true
        held_out: true
        summary: Likes whatever eats moths.
        own_posts: [Fewer moths on the cabbages this year.]
