"""Methods that tell hand shapes apart, the network that sees movements, and the model that holds both."""
