package io.belfry.policy.filter;

/** A label that an index can look up: it is carried by every value for which the tokenizer yields the token. */
record Term(Tokenizer tokenizer, JsonScalar token) {
    static final Term PRESENT = new Term(new Tokenizer.Presence(), JsonScalar.Literal.TRUE);
}
