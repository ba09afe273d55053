package io.belfry.broker.mobile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.broker.shard.ShardState;
import io.belfry.broker.topic.DirectTopic;
import io.belfry.model.Arn;
import io.belfry.model.Content;
import io.belfry.testing.TestServer;
import io.belfry.testing.providers.ProvidedTest;
import java.util.List;
import java.util.function.Function;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import software.amazon.awssdk.services.sns.model.SnsException;

/** What the SNS API does not show of a running server. */
final class Inside {
    static final Arn HOME = Mobile.homeOf(Arn.of("sns", "us-east-1", "000000000000", ""));

    record Kept(String messageId, String target, String text, String reason) {}

    private Inside() {}

    static <T> T onShard(TestServer server, Function<ShardState, T> step) {
        return server.server()
                .shards()
                .ask(HOME, step)
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    static List<Kept> awaitKept(TestServer server, Arn owner) {
        return ProvidedTest.eventually(() -> kept(server, owner), kept -> !kept.isEmpty());
    }

    static List<Kept> kept(TestServer server, Arn owner) {
        return onShard(
                server,
                state -> state
                        .topics()
                        .kept()
                        .list(DirectTopic.subscriptionOf(owner).arn(), 100)
                        .stream()
                        .map(kept -> {
                            Content content =
                                    state.context().bodies().get(kept.bodyId()).content();
                            return new Kept(
                                    content.requirePublication().messageId().toString(),
                                    content.textAttribute(DirectTopic.DESTINATION),
                                    new String(content.text(), UTF_8),
                                    kept.reason());
                        })
                        .toList());
    }

    static void assertRefused(String code, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        SnsException.class,
                        e -> assertThat(e.awsErrorDetails().errorCode()).isEqualTo(code));
    }
}
