"""Which of a frame's sights is most likely the target?"""

import math

from cbr_tracker_ros.core.fusion.belief import Belief
from cbr_tracker_ros.core.fusion.rotated_box import RotatedBox
from cbr_tracker_ros.core.fusion.sights import Sight

#: The move, in sides, up to which a box is taken to have stayed on the same thing.
STEP = 0.6
# To draw a held box further, a sight needs this score and this lead. A guess is drawn by less, or by any face.
_LEAP, _LEAD = 1.05, 0.3
_GUESS_LEAP, _GUESS_LEAD = 0.6, 0.25
# Distance from the last place costs this much per side, up to _FAR sides, and less as the gap passes _PATIENCE frames.
_DISTANCE_COST, _FAR, _PATIENCE = 0.25, 3.0, 100
# What counts beside the score for a missing target.
_FACE_WEIGHT, _IDENTITY_WEIGHT = 0.6, 2.0


def most_likely(followed: Sight, others: list[Sight], last: RotatedBox, belief: Belief) -> Sight:
    """`followed` continues the last frame's box, and the target was `last` known to be at that place."""
    face_weight = 0.0 if belief.held else _FACE_WEIGHT
    identity_weight = _IDENTITY_WEIGHT if belief.long_gone and belief.asks_who else 0.0

    def rank(sight: Sight) -> float:
        distance = min(last.distance(sight.place) / math.sqrt(1 + belief.gap / _PATIENCE), _FAR)
        return sight.score + face_weight * sight.faceness + identity_weight * sight.likeness - _DISTANCE_COST * distance

    def may_draw(sight: Sight) -> bool:
        if belief.broken or followed.place.distance(sight.place) < STEP:
            return True
        if belief.held:
            return sight.score > max(followed.score + _LEAD, _LEAP)
        return sight.face is not None or sight.score > _GUESS_LEAP

    best = max(filter(may_draw, others), key=rank, default=followed)
    return best if rank(best) > rank(followed) + (0.0 if belief.held else _GUESS_LEAD) else followed
