"""The repository as memory. Each subpackage is a plugin, and none of it is public API."""

PANEL = "Repository context"
