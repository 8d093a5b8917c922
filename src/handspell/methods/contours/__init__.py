"""What the methods that look at pixels share: outlines as vectors, and distances between them."""
