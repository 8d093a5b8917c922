"""Looking word signs up in a dictionary. docs/words.md is the reference."""
