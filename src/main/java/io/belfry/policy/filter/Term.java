package io.belfry.policy.filter;

/** What the index looks up. A value has this term if the tokenizer turns it into this token. */
record Term(Tokenizer tokenizer, JsonScalar token) {
    static final Term PRESENT = new Term(new Tokenizer.Presence(), JsonScalar.Literal.TRUE);
}
