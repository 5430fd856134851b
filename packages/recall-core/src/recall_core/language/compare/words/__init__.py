"""Word lists, as plain tables. Entries are separated by commas and match in any inflection."""
