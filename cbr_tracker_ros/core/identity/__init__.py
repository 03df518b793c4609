"""Who is who: face embeddings, galleries, and the one verifier that compares them."""
