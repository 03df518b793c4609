# One face.
BoundingBox box
float32 score  # 0..1
float32[] landmarks  # x, y of the eyes, the nose tip and the mouth corners, each pair from the left; or empty
