# From the case-base manager to every tracker node: report now.
string token  # comes back in the Experience that answers
string[] forget_persons  # erase these from the trackers' memory first
bool forget_everybody  # erase every face from it first
uint32 enrol_id  # not 0: add a look at this target's face
string enrol_tracker  # the only node that should add it; empty: any
