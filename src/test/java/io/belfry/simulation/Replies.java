package io.belfry.simulation;

import io.belfry.broker.state.Reply;
import io.belfry.model.ApiException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

final class Replies {
    private Replies() {}

    static <T> Reply<T> of(Consumer<T> success, Consumer<ApiException> failure) {
        return of(success, failure, () -> false);
    }

    static <T> Reply<T> of(Consumer<T> success, Consumer<ApiException> failure, BooleanSupplier abandoned) {
        return new Reply<>() {
            @Override
            public void succeed(T value) {
                success.accept(value);
            }

            @Override
            public void fail(ApiException error) {
                failure.accept(error);
            }

            @Override
            public boolean isAbandoned() {
                return abandoned.getAsBoolean();
            }
        };
    }
}
