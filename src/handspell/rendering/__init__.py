"""Pictures of the 3D hand: spelled text, charts and labelled datasets. docs/rendering.md is the reference."""
