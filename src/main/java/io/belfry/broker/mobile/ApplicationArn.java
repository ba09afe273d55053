package io.belfry.broker.mobile;

import static io.belfry.broker.topic.SnsErrors.invalid;

import io.belfry.broker.topic.SnsErrors;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.Ids;
import io.belfry.model.InvalidDocumentException;
import java.util.List;

/** The name of a platform application: {@code app/PLATFORM/name}. */
public record ApplicationArn(String region, String account, Platform platform, String name) {
    private static final String TYPE = "app/";
    private static final int MAX_NAME_LENGTH = 256;

    /** For an application that the caller is about to create. */
    public static ApplicationArn of(Caller owner, String platform, String name) {
        if (name.isEmpty()) {
            throw invalid(" Reason: cannot be empty");
        }
        if (name.length() > MAX_NAME_LENGTH) {
            throw invalid(name + " Reason: must be at most " + MAX_NAME_LENGTH + " characters long");
        }
        if (!Ids.isName(name.replace('.', '-'), MAX_NAME_LENGTH)) {
            throw invalid(name + " Reason: must contain only characters 'a'-'z', 'A'-'Z', '0'-'9', '_', '-', and '.'");
        }
        Platform known = SnsErrors.reading("Platform Reason: ", () -> Platform.named(platform));
        return new ApplicationArn(owner.region(), owner.account(), known, name);
    }

    public static ApplicationArn parse(Arn arn) {
        return within(arn, path(arn, TYPE, 3));
    }

    /** What the ARNs of all the caller's applications start with. */
    public static String prefixFor(Caller owner) {
        return owner.own("sns", TYPE).toString();
    }

    static List<String> path(Arn arn, String type, int length) {
        List<String> path = List.of(arn.resource().split("/", length + 1));
        if (path.size() != length) {
            throw new InvalidDocumentException("Wrong number of slashes in relative portion of the ARN.");
        }
        if (!arn.resource().startsWith(type)) {
            throw new InvalidDocumentException("The relative portion of the ARN must start with " + type);
        }
        return path;
    }

    static ApplicationArn within(Arn arn, List<String> path) {
        return new ApplicationArn(arn.region(), arn.account(), Platform.named(path.get(1)), path.get(2));
    }

    public Arn arn() {
        return arn(TYPE, "");
    }

    Arn arn(String type, String suffix) {
        return Arn.of("sns", region, account, type + platform + '/' + name + suffix);
    }

    @Override
    public String toString() {
        return arn().toString();
    }
}
