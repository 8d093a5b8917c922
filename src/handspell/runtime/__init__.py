"""Running networks, fetching them, and the model file."""
