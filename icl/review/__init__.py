"""The report, and the verdicts that come back from it."""
