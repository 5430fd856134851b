"""From one file's bytes to its outline, without a look at any other file."""
