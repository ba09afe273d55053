package io.belfry.delivery.http;

import io.belfry.common.net.HttpTarget;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.buffer.BufferInternal;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What to send and where. Neither the headers nor the body is changed, so posts may share them. */
record PostRequest(Object lane, HttpTarget target, MultiMap headers, Buffer body) {
    /** Posts with equal routes may use each other's connections. */
    record Route(Object lane, String scheme, String authority) {}

    Route route() {
        return new Route(lane, target.scheme(), target.authority());
    }

    FullHttpRequest toRequest(@Nullable String authorization) {
        FullHttpRequest request = new DefaultFullHttpRequest(
                HttpVersion.HTTP_1_1, HttpMethod.POST, target.pathAndQuery(), ((BufferInternal) body).getByteBuf());
        // Names are capitalised as usual, for receivers that wrongly match them by case.
        request.headers().add("Host", target.authority());
        for (Map.Entry<String, String> header : headers) {
            request.headers().add(header.getKey(), header.getValue());
        }
        request.headers().setInt("Content-Length", body.length());
        if (authorization != null) {
            request.headers().set("Authorization", authorization);
        }
        return request;
    }
}
