uint8 LOST=0
uint8 TRACKING=1  # a promise that the box is on the target
uint8 OCCLUDED=2

std_msgs/Header header  # the image's stamp and frame_id
uint32 id  # lasts while the same target is followed; 0: there is no target
uint8 state
BoundingBox box  # only a best guess unless the state is TRACKING
float32 confidence  # 0..1
int64 case_id -1  # the most similar case; -1: none
bool pose_valid  # false without a calibration, and for a lost target
geometry_msgs/PoseWithCovariance pose  # in the camera's optical frame
float32[] landmarks  # as in Detection; empty unless the detector has just seen this face
