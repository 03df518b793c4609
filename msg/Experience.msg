# What one tracker node has met since its last report to the case-base manager.
string kind  # "face" or "object"
uint32 descriptor_version
string token  # of the ExperienceRequest that this answers, if any

# Doubtful views: one entry or row for each.
string[] view_tracks
bool[] view_verified
float32[] view_descriptors
float32[] view_identities
uint8[] view_patches

# How often each case was retrieved.
int64[] used_cases
uint32[] uses

# The frames of each track, and how many of them the cases covered.
string[] tracks
uint32[] frames
uint32[] successes
