"""The data, settings and reports that are specific to the two papers."""
