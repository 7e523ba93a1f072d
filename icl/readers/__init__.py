"""Read spreadsheets and images as people really save them."""
