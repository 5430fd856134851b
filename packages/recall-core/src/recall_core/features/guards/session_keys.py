"""The keys of this feature's counters in a session's scratch record."""

#: Counts the prompts that the user has typed.
TURNS_KEY = "typed prompts"
#: Counts those that began by saying no.
REFUSALS_KEY = "refusals"
