"""Training image networks. Only `loop`, `checkpoints`, `export` and `backbones` need the `train` extra."""
