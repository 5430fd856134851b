"""Which stored rules bear on a tool call or a prompt, decided with no model."""
