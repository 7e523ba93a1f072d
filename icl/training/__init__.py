"""Training tasks, and the executor that runs them."""
