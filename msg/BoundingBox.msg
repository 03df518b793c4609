# In pixels, 0-based, from the image's top-left corner.
float32 x
float32 y
float32 width
float32 height
