# One case, without its picture.
int64 id
string kind  # "face" or "object"
string person  # empty for a shipped case
string name  # that person's; empty: none
int64 cluster
bool key  # its cluster's key case
int64 utility  # how often it was retrieved
