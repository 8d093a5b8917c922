"""From descriptions to hands: a skeleton, its poses and movements, and a camera to see them."""
