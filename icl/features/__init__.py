"""From cells and pixels to feature matrices."""
