package io.belfry.policy.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.Digests;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Tags;
import java.util.Locale;
import java.util.regex.Pattern;

/** The owner of an access key: an account's root, a user or a service. An unsigned request is anonymous. */
public sealed interface Identity {

    String account();

    /** The id that STS and a message's SenderId show. */
    String id();

    Caller in(String region);

    /** What this identity's own policies say, whatever the resource's policy does. */
    Decision decide(AccessRequest request);

    /** A service or an anonymous caller is a member of no account, so only a resource's policy can admit it. */
    default boolean isMemberOf(String anAccount) {
        return (this instanceof Root || this instanceof User) && account().equals(anAccount);
    }

    record Root(String account) implements Identity {
        @Override
        public String id() {
            return account;
        }

        @Override
        public Caller in(String region) {
            return Caller.root(account, region);
        }

        @Override
        public Decision decide(AccessRequest request) {
            return new Decision.Allowed("root");
        }
    }

    record User(String account, String name, String id, UserPolicies policies, Tags tags) implements Identity {
        private static final Pattern NAME = Pattern.compile("[\\w+=,.@-]{1,64}");
        private static final int ID_DIGITS = 17;

        public static User of(String account, String name, UserPolicies policies, Tags tags) {
            String digest = Digests.sha256Hex((account + '/' + name).getBytes(UTF_8));
            return new User(
                    account, name, "AIDA" + digest.substring(0, ID_DIGITS).toUpperCase(Locale.ROOT), policies, tags);
        }

        /** @throws InvalidDocumentException unless IAM would take the name */
        public static String checkedName(String name) {
            if (!NAME.matcher(name).matches()) {
                throw new InvalidDocumentException(
                        "a name has 1 to 64 letters, digits and characters of _ + = , . @ -");
            }
            return name;
        }

        @Override
        public Caller in(String region) {
            return new Caller(account, region, "arn:" + Arn.partitionOf(region) + ":iam::" + account + ":user/" + name);
        }

        @Override
        public Decision decide(AccessRequest request) {
            return policies.evaluate(request);
        }
    }

    /**
     * An outside program that stands in for one of AWS's services.
     *
     * @param id such as {@code s3.amazonaws.com}
     * @param account of the source, whose ARN may have none
     */
    record ServicePrincipal(String id, Arn source, String account) implements Identity {
        @Override
        public Caller in(String region) {
            return new Caller(account, region, id);
        }

        @Override
        public Decision decide(AccessRequest request) {
            return new Decision.NotAllowed("a service has no identity policy");
        }
    }

    record Anonymous() implements Identity {
        public static final Anonymous CALLER = new Anonymous();

        @Override
        public String account() {
            return id();
        }

        @Override
        public String id() {
            return "anonymous";
        }

        @Override
        public Caller in(String region) {
            return new Caller(account(), region, id());
        }

        @Override
        public Decision decide(AccessRequest request) {
            return new Decision.NotAllowed("the request is not signed");
        }
    }
}
