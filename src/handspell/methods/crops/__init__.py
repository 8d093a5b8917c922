"""What the methods that show a network crops of the hand have in common."""
