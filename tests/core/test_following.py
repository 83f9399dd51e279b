import numpy as np
import pytest

from recognizer import Following, Zone
from skeleton_drivers import STANDARD, Frame, InputError
from tests.core.scenes import events, only
from tests.service.scripted import model, pose

SINGLE = Following(single_person=True)


def room(*halves):
    """Each half second gives, for each id, a hand (`l`, `r` or `.`), x and z."""
    for at in range(15 * len(halves)):
        people = halves[at // 15]
        joints = [pose(hand) + np.float32([x, 0, z - 2]) for hand, x, z in people.values()]
        yield Frame(at / 30, STANDARD, tuple(people), joints)


def actions(following, *halves):
    ends = only("action.end", events(model(), room(*halves), following=following))
    return [(end.body, end.label, end.reason) for end in ends]


def test_only_people_in_the_zone_are_told_of():
    people = {1: ("l", 0, 2), 2: ("r", 1.5, 2), 3: ("r", 0, 4), 4: ("r", -1.5, 2), 5: ("r", 0, 1)}
    told = events(model(), room(people), following=Following(Zone(-1, 1, 1.5, 3)))
    assert [(event.label, event.position) for event in told] == [
        (label, (0, 0, 2)) for label in (None, "left", "standing", "left", None)
    ]


def test_leaving_the_zone_ends_an_action_but_swaying_over_its_edge_does_not():
    zone, inside, outside = Following(Zone(-1, 1, 1, 3)), {1: ("l", 0.95, 2)}, {1: ("l", 1.05, 2)}
    assert actions(zone, inside, outside, inside) == [(1, "left", "stopped")]
    assert actions(zone, inside, outside, outside) == [(1, "left", "lost")]


@pytest.mark.parametrize("bounds", [(1, -1, 1, 3), (-1, 1, 3, 3), (np.nan, 1, 1, 3)])
def test_a_zone_must_have_an_inside(bounds):
    with pytest.raises(InputError, match="minimums must be below"):
        Zone(*bounds)


def test_of_people_who_come_together_the_nearest_is_followed():
    assert actions(SINGLE, {1: ("l", 0, 3), 2: ("r", 0.5, 2)}) == [(1, "right", "stopped")]


def test_a_bystander_never_takes_over():
    player, nearer = {5: (".", 0, 3)}, {1: ("r", 1, 1.5)}
    halves = player, player | nearer, nearer, {5: ("l", 0, 3)} | nearer, *[nearer] * 6
    assert actions(SINGLE, *halves) == [(1, "left", "lost")]


def test_the_player_is_found_again_under_a_new_id():
    bystander = {1: ("r", 1, 1.5)}
    halves = {5: (".", 0, 3)}, *[{6: ("l", 0.1, 3)} | bystander] * 3
    assert actions(SINGLE, *halves) == [(2, "left", "stopped")]


def test_a_newcomer_gets_the_next_turn():
    halves = {5: (".", 0, 3)}, {}, {}, {6: ("l", 1, 2)}
    assert actions(SINGLE, *halves) == [(2, "left", "stopped")]


def test_a_bystander_takes_a_turn_by_stepping_onto_the_vacant_spot():
    waiting = {1: ("r", 1, 3)}
    halves = {5: (".", 0, 2)} | waiting, waiting, waiting, {1: ("l", 0.1, 2)}
    assert actions(SINGLE, *halves) == [(2, "left", "stopped")]
