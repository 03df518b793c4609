"""Ids on real faces, in the situations that break trackers. All need the networks, and most the shared pictures."""

import json
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import pytest
from crowd_helpers import COLLINS, HOPPER, SMALL, stay

from cbr_tracker_ros.core import Box, Crowd, State, create_tracker
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.scenes.scene import Scene
from cbr_tracker_ros.evaluation.identities import match_boxes, tracked_boxes
from cbr_tracker_ros.evaluation.sequences import find_sequences

pytestmark = pytest.mark.usefixtures("shared_models")
PAIRS = [("01", "03"), ("05", "07"), ("09", "11"), ("13", "15")]


@pytest.fixture
def chair(shared_data):
    """Frames of somebody who sits in the one chair of Pointing'04, with sensor noise."""
    noise = np.random.default_rng(0)

    def frames(person, count, pan=0):
        picture = cv2.imread(str(shared_data / "pointing" / person / f"1_0_{pan}.jpg"))
        return [cv2.add(picture, noise.integers(0, 5, picture.shape, np.uint8)) for _ in range(count)]

    return frames


def shown(crowd, frames, start=0.0):
    """For each frame, the targets that are claimed."""
    answers = (crowd.track(frame, start + index / 30) for index, frame in enumerate(frames))
    return [[target for target in targets if target.result.state is State.TRACKING] for targets in answers]


def ids(claims):
    return {target.id for targets in claims for target in targets}


def fade(old, new):
    return [cv2.addWeighted(old, 1 - share, new, share, 0) for share in np.linspace(0, 1, 20)]


@pytest.mark.parametrize(("first", "second"), PAIRS)
@pytest.mark.parametrize("change", ["cut", "pause", "fade"])
def test_somebody_else_in_the_same_chair_gets_another_id_and_key(chair, first, second, change):
    crowd, before, after = Crowd(), chair(first, 60), chair(second, 60)
    earlier = shown(crowd, before + (fade(before[-1], after[0]) if change == "fade" else []))
    later = shown(crowd, after, len(earlier) / 30 + 5 * (change == "pause"))
    settled = later[15 if change == "fade" else 2 :]
    assert all(settled)
    assert ids(earlier[:60]) == {1}
    assert len(ids(settled) - {1}) == len(ids(settled)) == 1
    assert "" != earlier[59][0].person != later[-1][0].person != ""


@pytest.mark.parametrize(("first", "second"), PAIRS)
@pytest.mark.parametrize("fades", [False, True])
def test_fused_does_not_follow_somebody_else_in_the_same_chair(chair, first, second, fades):
    tracker, own, other = create_tracker(), chair(first, 30), chair(second, 45)
    tracker.init(own[0], create_detector().detect(own[0])[0].box)
    frames = own + (fade(own[-1], other[0]) if fades else []) + other + own
    claims = [tracker.update(frame).state is State.TRACKING for frame in frames]
    assert not any(claims[-75 + 15 * fades : -30])
    assert all(claims[:30] + claims[-25:])


@pytest.mark.parametrize("person", ["01", "05", "09", "13"])
def test_a_face_that_moves_and_turns_behind_a_board_keeps_its_id(chair, person):
    board = chair(person, 30)
    for frame in board:
        frame[:, 40:340] = 70, 90, 80
    moved = [np.roll(frame, 50, axis=1) for frame in chair(person, 30, pan=30)]
    claims = shown(Crowd(), chair(person, 30) + board + moved)
    assert not any(claims[33:60])
    assert all(claims[-20:])
    assert ids(claims) == {1}


def masked(frame):
    """With a surgical mask from the nose to the chin."""
    face = create_detector().detect(frame)[0]
    (x, _, w, _), nose, chin = face.box, face.landmarks[2, 1], face.box.y + face.box.h
    corners = [(0, nose - w / 30), (0.5, nose - w / 8), (1, nose - w / 30), (0.85, chin - w / 10), (0.5, chin + w / 20)]
    outline = [(x + share * w, y) for share, y in [*corners, (0.15, chin - w / 10)]]
    return cv2.fillPoly(frame.copy(), [np.array(outline, np.int32)], (225, 200, 160))


def test_strangers_in_like_masks_get_ids_of_their_own(chair):
    crowd, found = Crowd(), []
    for turn, person in enumerate(person for pair in PAIRS for person in pair):
        empty = np.full_like(frame := masked(chair(person, 1)[0]), 120)
        found += ids(shown(crowd, [frame] * 30 + [empty] * 15, 1.5 * turn)[15:30])
    assert len(set(found)) == len(found) == 8


@pytest.mark.parametrize("person", ["01", "05", "09", "13"])
def test_putting_a_mask_on_keeps_the_id(chair, person):
    bare = chair(person, 45)
    covered, frames = masked(bare[0]), []
    for top in np.linspace(len(covered), 0, 30).astype(int):
        frames.append(np.vstack([bare[0][:top], covered[top:]]))
    claims = shown(Crowd(), bare + frames + [covered] * 45)
    assert all(claims[-30:])
    assert ids(claims) == {1}


def test_somebody_who_turns_her_back_has_one_id_and_one_box(shared_data):
    (girl,) = find_sequences(shared_data / "face" / "Girl")
    claims = shown(Crowd(), islice(girl.frames(), 300))
    assert ids(claims) == {1}
    assert max(map(len, claims)) == 1
    assert all(claims[130:165] + claims[-20:])


@pytest.mark.parametrize("rate", [2, 5, 10, 60])
def test_any_frame_rate_gives_the_ids_and_times_of_thirty(rate):
    visits = [stay(HOPPER, 0, 2, 0.25), stay(COLLINS, 1, 6, 0.7), stay(HOPPER, 4, 6, 0.3)]
    scene = Scene(visits, 6, SMALL)

    def spans(rate):
        crowd, times = Crowd(), {}
        for seconds in np.arange(0, 6, 1 / rate):
            index = int(seconds * scene.fps + 1e-6)
            answer = tracked_boxes(crowd.track(scene.frame(index), seconds))
            pairs = match_boxes(scene.truth(index), answer)
            assert len(pairs) == len(answer)
            for pair in pairs:
                times.setdefault((*pair, pair[0] == HOPPER and seconds > 3), []).append(seconds)
        return {pair: (min(seen), max(seen)) for pair, seen in times.items()}

    usual, found = spans(30), spans(rate)
    assert found.keys() == usual.keys() == {(HOPPER, 1, False), (COLLINS, 2, False), (HOPPER, 1, True)}
    for pair, span in found.items():
        assert span == pytest.approx(usual[pair], abs=max(1 / rate, 0.2))


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_camera_is_followed_as_often_as_an_upright_one(shared_data, quarters):
    (david,) = find_sequences(shared_data / "face" / "David")
    frames = list(islice(david.frames(), 150))
    upright, turned = (shown(Crowd(), (np.rot90(frame, turns) for frame in frames)) for turns in (0, quarters))
    assert sum(map(bool, turned)) >= sum(map(bool, upright)) - 8 > 120
    assert ids(turned) == {1}


def test_a_track_that_slips_onto_the_wall_is_given_up_and_is_nobody(chair):
    crowd, (seated,) = Crowd(), chair("01", 1)
    wall = np.random.default_rng(0).integers(0, 256, (18, 24, 3), np.uint8)
    wall = cv2.resize(wall, seated.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    slowly = [cv2.addWeighted(seated, 1 - share, wall, share, 0) for share in np.linspace(0, 1, 90)]
    claims = shown(crowd, [seated] * 30 + slowly + [wall] * 120)
    assert ids(claims) == {1}
    assert not any(claims[-30:])
    crowd.follow(wall, Box(100, 60, 90, 110))
    on_the_wall = shown(crowd, [wall] * 120, 8)
    assert not any(on_the_wall[91:])
    assert {target.person for targets in on_the_wall for target in targets} <= {""}


@pytest.mark.parametrize(("group", "idf1", "stolen"), [("days", 0.96, 0.01), ("swaps", 0.9, 0.03)])
def test_accuracy_gate_by_the_yardstick(shared_data, group, idf1, stolen):
    if not (script := Path(os.environ.get("CBR_TRACKER_YARDSTICK", ""), "people.py")).is_file():
        pytest.skip("CBR_TRACKER_YARDSTICK does not name the yardstick's folder")
    output = subprocess.check_output([sys.executable, script, "ours", "--groups", group, "--data", shared_data])
    scores = json.loads(output.splitlines()[-1])["ours"][group]
    assert scores["idf1"] >= idf1
    assert scores["stolen"] <= stolen
