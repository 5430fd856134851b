"""Having a model write the guards of rules."""
