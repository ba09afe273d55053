package io.belfry.policy.filter;

import java.util.List;

/** The position of a policy in the index: the path of a message field, and a term that its value must have. */
record IndexSlot(List<String> path, Term term) {}
