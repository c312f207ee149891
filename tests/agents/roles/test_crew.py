import pytest

from agents.roles.crew import Stalled, require_enough


@pytest.mark.parametrize(("asked", "needed"), [(1, 1), (2, 2), (3, 2), (4, 3), (18, 12), (100, 67)])
def test_a_step_needs_two_thirds_of_its_replies(asked, needed):
    def answers(valid):
        # Zero and False are answers.
        return [0] * valid + [None] * (asked - valid)

    require_enough(answers(needed), "step/role", "were valid")
    with pytest.raises(Stalled, match=f"Only {needed - 1} of {asked} were valid") as stall:
        require_enough(answers(needed - 1), "step/role", "were valid")
    assert stall.value.scopes == ["step/role"]


def test_only_a_step_with_nothing_left_to_ask_may_have_no_reply():
    require_enough([], "step/role", "were valid")
    with pytest.raises(Stalled):
        require_enough([None], "step/role", "were valid", share=0)
