package io.belfry.broker.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.state.Reply;
import io.belfry.model.ApiException;

/** What a caller has heard from a shard so far. */
public final class Answer<T> implements Reply<T> {
    public T value;
    public ApiException error;
    public boolean arrived;
    public boolean abandoned;

    @Override
    public void succeed(T result) {
        arrive();
        value = result;
    }

    @Override
    public void fail(ApiException refusal) {
        arrive();
        error = refusal;
    }

    @Override
    public boolean isAbandoned() {
        return abandoned;
    }

    public T get() {
        assertThat(arrived).as("answered").isTrue();
        if (error != null) {
            throw error;
        }
        return value;
    }

    private void arrive() {
        assertThat(arrived).as("answered before").isFalse();
        arrived = true;
    }
}
