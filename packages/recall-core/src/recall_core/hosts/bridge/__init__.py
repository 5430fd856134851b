"""For a host that loads JavaScript into its own process: the file that it loads, and the form of replies."""
