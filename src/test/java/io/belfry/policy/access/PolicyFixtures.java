package io.belfry.policy.access;

import io.belfry.model.Arn;
import io.belfry.model.Caller;
import java.time.Instant;

final class PolicyFixtures {
    static final String ACCOUNT = "111122223333";
    static final Arn TOPIC = Arn.of("sns", "us-east-1", ACCOUNT, "orders");
    static final Arn QUEUE = Arn.of("sqs", "us-east-1", ACCOUNT, "billing");
    static final long NOW = Instant.parse("2027-01-15T12:00:00Z").toEpochMilli();
    static final AccessRequest DELIVERY = AccessRequest.fromTopic(TOPIC, QUEUE, NOW);
    static final Caller ROOT = Caller.root(ACCOUNT, "us-east-1");
    static final Caller ALICE = new Caller(ACCOUNT, "us-east-1", "arn:aws:iam::111122223333:user/staff/alice");
    static final Caller STRANGER = Caller.root("444455556666", "us-east-1");
    static final String ALLOW_ALL = "{'Effect':'Allow','Principal':'*','Action':'*'}";

    private PolicyFixtures() {}

    /** Single quotes stand for double ones, and backticks for single ones. */
    static String json(String text) {
        return text.replace('\'', '"')
                .replace('`', '\'')
                .replace("TOPIC", TOPIC.toString())
                .replace("QUEUE", QUEUE.toString());
    }

    static Policy policy(String... statements) {
        return Policy.parse(json("{'Version':'2012-10-17','Statement':[" + String.join(",", statements) + "]}"));
    }

    static String statement(String effect, String condition) {
        return "{'Effect':'" + effect + "','Principal':'*','Action':'*','Condition':{" + condition + "}}";
    }

    static AccessRequest call(Caller caller, String action) {
        return call(caller, action, new CallerConnection("192.0.2.77", false));
    }

    static AccessRequest call(Caller caller, String action, CallerConnection connection) {
        return AccessRequest.from(new Identity.Root(caller.account()), caller, action, QUEUE, connection, NOW);
    }
}
