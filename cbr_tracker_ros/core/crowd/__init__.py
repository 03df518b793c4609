"""Several targets at once: who is in view, under which id, and when to look for more."""
