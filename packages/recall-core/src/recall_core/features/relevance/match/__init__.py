"""Which stored rules are relevant to a tool call or a prompt, decided with no model."""

#: The kind of derived data that holds each memory's triggers.
TRIGGERS = "triggers"
