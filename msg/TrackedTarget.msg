uint8 LOST=0
uint8 TRACKING=1  # a promise that the box is on the target
uint8 OCCLUDED=2

std_msgs/Header header  # the image's stamp, and the pose's frame: the image's, or else the tracker's fixed_frame
uint32 id  # lasts while the same target is followed; 0: there is no target
uint8 state
BoundingBox box  # only a best guess unless the state is TRACKING
float32 confidence  # 0..1
int64 case_id -1  # the most similar case; -1: none
bool pose_valid  # false without a calibration, and for a lost target
geometry_msgs/PoseWithCovariance pose  # a face's origin is its sellion, as in REP 155
float32[] landmarks  # as in Detection; empty unless the detector has just seen this face
string person  # the case base's key, which lasts across runs and cameras; empty: not known
string name  # the user's label for that person; empty: none
float32 person_confidence  # 0..1: the chance that this is that person; 0 without one
bool orientation_valid  # the head's turn was measured lately
float32 attention  # 0..1: the chance that they face the camera; 0 without orientation_valid
geometry_msgs/Vector3 velocity  # metres a second, in the pose's frame; with pose_valid, while TRACKING
