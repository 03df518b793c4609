# One person or object in the case base.
string person  # the key
string name  # empty: none
string kind  # "face" or "object"
uint32 cases
float64 last_seen  # Unix time
