package io.belfry.api.admin;

import io.belfry.api.Page;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where a paged listing resumes: a resource, and a number within it. */
record Position(String arn, long number) {
    /** The start, if there is no token. */
    static Position in(@Nullable String token) {
        Supplier<ApiException> invalid = () -> AdminCall.invalid("The nextToken is not one that this server gave.");
        String text = Page.positionIn(token, "", invalid);
        if (text.isEmpty()) {
            return new Position("", 0);
        }
        String[] parts = text.split(" ", 2);
        if (parts.length < 2 || !parts[1].matches("[0-9]{1,18}")) {
            throw invalid.get();
        }
        return new Position(parts[0], Long.parseLong(parts[1]));
    }

    static String text(Arn resource, long number) {
        return resource + " " + number;
    }

    static String token(Arn resource, long number) {
        return Page.tokenOf(text(resource, number));
    }

    boolean isNotAfter(Arn resource) {
        return resource.toString().compareTo(arn) >= 0;
    }

    long numberFor(Arn resource) {
        return resource.toString().equals(arn) ? number : 0;
    }
}
