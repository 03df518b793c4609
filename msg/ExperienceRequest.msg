# From the case-base manager to every tracker node: report now.
string token  # comes back in the Experience that answers
string[] forget_persons  # erase these from the trackers' memory first
