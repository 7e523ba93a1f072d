"""Copy a data set with some labels changed and some items removed, and everything else as it was."""
