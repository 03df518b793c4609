# What one tracker node has met since its last report to the case-base manager.
string kind  # "face" or "object"
uint32 descriptor_version
uint32 embedding_version
string token  # of the ExperienceRequest that this answers, if any

CaseView[] views
CaseView[<=1] enrol_view  # the look that the request asked for
string enrol_refusal  # or why there is none

# How often each case was retrieved.
int64[] used_cases
uint32[] uses

# The frames of each track, and how many of them the cases covered.
string[] tracks
uint32[] frames
uint32[] successes
