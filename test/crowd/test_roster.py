"""A crowd's books."""

import itertools

from cbr_tracker_ros.core import create_tracker
from cbr_tracker_ros.core.crowd.member import Member
from cbr_tracker_ros.core.crowd.pace import Clock
from cbr_tracker_ros.core.crowd.roster import Roster


def test_a_merged_track_hands_on_whom_it_has_met_and_its_place_as_the_main_target():
    roster = Roster(itertools.count(1))
    kept, spare, neighbour = roster.members[:] = [Member(create_tracker, Clock(), 1.0) for _ in range(3)]
    spare.met.add(neighbour)
    roster.main = spare

    roster.merge(kept, spare)

    assert (roster.members, roster.main) == ([kept, neighbour], kept)
    assert (set(kept.met), set(neighbour.met)) == ({neighbour}, {kept})
