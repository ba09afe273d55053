package io.belfry.policy.access;

import io.belfry.model.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thing that must hold for a statement to apply: its principal, its action, its resource or a condition. */
interface Clause {
    boolean holds(AccessRequest request);

    /** Why it does not hold for this request. */
    String explain(AccessRequest request);

    /** The explanation may be logged, so it leaves out the credentials of a URL in the request. */
    static String mismatch(String subject, List<String> expected, @Nullable String found) {
        List<String> quoted = expected.stream().map(Clause::quote).toList();
        return subject + " " + (quoted.size() == 1 ? quoted.get(0) : quoted) + " does not hold: found "
                + (found == null ? "no value" : quote(found.replaceFirst("(?i)^(https?://)[^/?#]*@", "$1****@")));
    }

    /** As JSON, so that a line break in a value cannot break the line. */
    private static String quote(String text) {
        return Json.write(Json.object().textNode(text));
    }
}
