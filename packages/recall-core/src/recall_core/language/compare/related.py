"""The words under which a rule's rivals and restatements may be stored."""

from itertools import chain, zip_longest

from recall_core.language.compare.claims import read
from recall_core.language.compare.lexicon import is_light, lexicon
from recall_core.language.terms import query_terms

MAX_OWN_WORDS = 50
MAX_WORDS = 100


def related_words(text: str) -> str:
    """A search query: the text's own words, then the rival choices and synonyms known for them."""
    known = lexicon()
    terms = {concept: term for claim in read(text).claims for concept, term in claim.terms.items()}
    concepts = [concept for concept, term in terms.items() if not is_light(term.role)]
    rivals = [
        rival
        for concept in concepts
        for family in known.families.get(concept, ())
        for rival in sorted(family.rivals)
    ]
    # Every concept gets its commonest wording in before any gets its rarest.
    ranks = zip_longest(*(known.wordings.get(concept, ()) for concept in dict.fromkeys(concepts + rivals)))
    wordings = " ".join(filter(None, chain.from_iterable(ranks)))
    words = query_terms(text)[:MAX_OWN_WORDS] + query_terms(wordings)
    return " ".join([word.lstrip("#") for word in dict.fromkeys(words)][:MAX_WORDS])


def subjects_of(text: str) -> set[str]:
    """What a rule is about. Synonyms are one subject, and so are rival choices, such as npm and pnpm."""
    families = lexicon().families
    return {
        min(families[concept][0].rivals) if concept in families else concept
        for claim in read(text).claims
        for concept in claim.key_words or claim.terms
    }


def mentions_of(text: str) -> set[str]:
    """Every concept in a rule, and each rival of one. It is wider than its subjects."""
    families, concepts = lexicon().families, read(text).concepts
    rivals = (family.rivals for concept in concepts for family in families.get(concept, ()))
    return set(concepts).union(*rivals)
