"""From scores over time to signs and text."""
