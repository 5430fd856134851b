"""Playing steps against guards, and proving each guard by its examples."""
