"""Which stored rules are relevant to a tool call or a prompt, decided with no model."""
