# What trackers need of one target kind's cases. It holds no pictures.
uint32 descriptor_version
int64[] ids
float32[] descriptors  # one row per case
string[] persons

# The people who can be recognised: one entry or row for each.
uint32 embedding_version
string[] known_persons
string[] known_names
float32[] known_embeddings
float32[] known_qualities
bool learns_strangers
