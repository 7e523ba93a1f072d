"""One class for each type of data, and the reader that selects it."""
