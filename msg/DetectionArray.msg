# The faces found in one image, best first.
std_msgs/Header header  # the image's stamp and frame_id
Detection[] detections
