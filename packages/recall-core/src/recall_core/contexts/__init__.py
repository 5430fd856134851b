"""What a plugin is given to work with: in a hook, in the worker, in a command and in a tool."""
