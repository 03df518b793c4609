"""Cases, their retrieval, their maintenance and their store."""
