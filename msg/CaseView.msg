# A candidate for a new case.
string track
bool verified
float32[] descriptor
uint8[] patch  # 64x64, grey

# Only for a face that the identity network has looked at.
string person  # the tracker's key
float32[] embedding
float32 quality
uint8[] picture  # a JPEG of the aligned face
