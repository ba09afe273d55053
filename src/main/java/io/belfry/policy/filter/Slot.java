package io.belfry.policy.filter;

import java.util.List;

/** Where an index files a policy: under a key of the message, and a term that the key's value must carry. */
record Slot(List<String> path, Term term) {}
