"""From out-of-sample probabilities to `p_wrong`: pure functions on arrays."""
