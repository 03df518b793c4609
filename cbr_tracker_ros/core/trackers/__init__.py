"""One tracker per file, each assembled from the shared parts."""
