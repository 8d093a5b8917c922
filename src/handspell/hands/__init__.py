"""From frames to hands: palms, landmarks and tracking."""
