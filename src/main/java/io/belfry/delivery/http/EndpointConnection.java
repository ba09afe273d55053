package io.belfry.delivery.http;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.EOFException;
import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/** An HTTP/1.1 connection that carries one request at a time, and discards the body of each answer. */
final class EndpointConnection extends SimpleChannelInboundHandler<HttpObject> {
    private static final int MAX_HEADER_BYTES = 64 * 1024;
    /** Past this, a new connection is cheaper than reading on. */
    private static final int MAX_BODY_BYTES = 64 * 1024;

    /** Gets exactly one outcome for each request, unless the connection is closed from this side. */
    interface Listener {
        void answered(HttpResponse response, @Nullable EndpointConnection reusable);

        /** The server had already closed this kept-alive connection. */
        void stale();

        void failed(String step, Throwable cause);
    }

    private final Channel channel;
    private final Decoder decoder = new Decoder();

    private @Nullable Listener listener;
    private @Nullable ChannelFuture written;
    private @Nullable HttpResponse response;
    private long bodyBytes;
    private boolean ended;
    private boolean retired;
    /** Whether the connection was used before, and has been silent since. */
    private boolean mayBeStale;

    EndpointConnection(Channel channel) {
        this.channel = channel;
        channel.pipeline().addLast(new HttpRequestEncoder(), decoder, this);
    }

    Channel channel() {
        return channel;
    }

    /** Closes the connection as soon as it carries no request. */
    void retire() {
        retired = true;
        if (!isSending()) {
            close();
        }
    }

    boolean isSending() {
        return listener != null;
    }

    /** The status and headers of the answer now being read. */
    @Nullable
    HttpResponse response() {
        return response;
    }

    void send(FullHttpRequest request, Listener listener) {
        this.listener = listener;
        written = channel.writeAndFlush(request).addListener(write -> {
            if (!write.isSuccess() && this.listener != null) {
                abandon(write.cause());
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if closing fails.
    void close() {
        listener = null;
        channel.close();
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject message) {
        if (listener == null || ended) {
            abandon(new ProtocolException("an answer came that nothing asked for"));
        } else if (message.decoderResult().isFailure()) {
            mayBeStale = false;
            // The decoder's message would quote the peer, which may echo the credentials.
            abandon(new ProtocolException("the answer is not valid HTTP"));
        } else if (message instanceof HttpResponse head) {
            readHead(head);
        } else if (response != null && message instanceof HttpContent content) {
            bodyBytes += content.content().readableBytes();
            ended = content instanceof LastHttpContent;
            if (bodyBytes > MAX_BODY_BYTES) {
                abandon(new ProtocolException("the answer is too long"));
            }
        }
    }

    /** Reports only after the whole read, so that stray bytes after an answer are never taken for the next answer. */
    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        Listener waiting = listener;
        HttpResponse head = response;
        if (!ended || waiting == null || head == null) {
            return;
        }
        if (retired
                || !HttpUtil.isKeepAlive(head)
                || written == null
                || !written.isSuccess()
                || decoder.hasUnreadBytes()) {
            close();
            waiting.answered(head, null);
            return;
        }
        listener = null;
        written = null;
        response = null;
        bodyBytes = 0;
        ended = false;
        mayBeStale = true;
        waiting.answered(head, this);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        abandon(new EOFException("the connection was closed"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        abandon(cause);
    }

    private void readHead(HttpResponse head) {
        if (mayBeStale && head.status().equals(HttpResponseStatus.REQUEST_TIMEOUT)) {
            // Some servers say this as they drop an idle connection, and it can cross a request on the wire.
            abandon(new EOFException("the connection had been idle too long"));
            return;
        }
        mayBeStale = false;
        if (head.status().codeClass() != HttpStatusClass.INFORMATIONAL) {
            response = head;
        }
    }

    /** Closes the connection. A status that has already come still counts. */
    private void abandon(Throwable cause) {
        Listener waiting = listener;
        close();
        if (waiting == null) {
            return;
        }
        if (response != null) {
            waiting.answered(response, null);
        } else if (mayBeStale) {
            waiting.stale();
        } else {
            waiting.failed("no answer from", cause);
        }
    }

    private static final class Decoder extends HttpResponseDecoder {
        Decoder() {
            super(new HttpDecoderConfig().setMaxHeaderSize(MAX_HEADER_BYTES).setStrictLineParsing(false));
        }

        boolean hasUnreadBytes() {
            return actualReadableBytes() > 0;
        }
    }
}
