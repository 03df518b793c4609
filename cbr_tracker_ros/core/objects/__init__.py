"""Follow any object: a correlation filter in every frame, and a Siamese network when it is needed."""
