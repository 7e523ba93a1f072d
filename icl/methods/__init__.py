"""The stage loop and the two methods that run it."""
