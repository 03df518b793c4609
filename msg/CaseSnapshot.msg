# What trackers need of one target kind's cases. It holds no pictures.
uint32 descriptor_version
int64[] ids
float32[] descriptors  # one row per case
float32[] identities  # one row per case
string[] persons
