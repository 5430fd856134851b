"""Reading the words of a rule without a model: tokens, stems, negation, and comparing two rules."""
