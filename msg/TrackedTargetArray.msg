# Every target in one image.
std_msgs/Header header  # the image's stamp and frame_id
TrackedTarget[] targets
uint32 image_width
uint32 image_height
