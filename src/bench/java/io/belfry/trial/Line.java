package io.belfry.trial;

import io.belfry.benchmark.Rig;
import io.netty.channel.ChannelHandlerContext;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetSocket;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One bare connection to a rig's server, cheap enough to have thousands of. It is used from the rig's event loop. */
final class Line {
    /** In place of a status: the connection ended before the whole answer, or the answer did not come in time. */
    static final int CLOSED = 0;

    static final int TIMED_OUT = -1;
    static final Buffer HEALTH = Buffer.buffer("GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n");
    private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");

    private final Vertx vertx;
    private final NetSocket socket;
    private Promise<Answer> answer = Promise.promise();
    private long began;
    private String head = "";
    private long bodyBytes = -1;
    private long missingBytes;
    private boolean closed;

    record Answer(int status, long bodyBytes, double seconds) {}

    private Line(Vertx vertx, NetSocket socket) {
        this.vertx = vertx;
        this.socket = socket;
        socket.handler(this::read).exceptionHandler(reset -> {}).closeHandler(gone -> end(CLOSED));
    }

    static Future<Line> open(Rig rig, NetClient client) {
        return client.connect(rig.profile().endpoint().port(), "127.0.0.1").map(socket -> new Line(rig.vertx, socket));
    }

    /** It never fails: the status says what went wrong. */
    Future<Answer> ask(Buffer request, int patienceSeconds) {
        began = System.nanoTime();
        if (closed) {
            return Future.succeededFuture(new Answer(CLOSED, 0, 0));
        }
        answer = Promise.promise();
        head = "";
        bodyBytes = -1;
        long timer = vertx.setTimer(1000L * patienceSeconds, late -> end(TIMED_OUT));
        socket.write(request);
        return answer.future().onSuccess(given -> vertx.cancelTimer(timer));
    }

    /** Takes nothing from the server for so long. */
    Line deafFor(int seconds) {
        socket.pause();
        vertx.setTimer(1000L * seconds, later -> socket.resume());
        return this;
    }

    boolean isOpen() {
        return !closed;
    }

    /** Whatever is still unsent is dropped. */
    void close() {
        closed = true;
        ChannelHandlerContext first =
                ((NetSocketInternal) socket).channelHandlerContext().pipeline().firstContext();
        if (first != null) {
            var unused = first.close();
        }
    }

    private void end(int status) {
        close();
        answer.tryComplete(new Answer(status, 0, Rig.secondsSince(began)));
    }

    private void read(Buffer bytes) {
        if (bodyBytes >= 0) {
            missingBytes -= bytes.length();
        } else {
            int before = head.length();
            head += bytes.getString(0, Math.min(bytes.length(), 1024), "ISO-8859-1");
            int end = head.indexOf("\r\n\r\n");
            if (end < 0) {
                return;
            }
            head = head.substring(0, end);
            Matcher length = LENGTH.matcher(head);
            bodyBytes = length.find() ? Long.parseLong(length.group(1)) : 0;
            missingBytes = bodyBytes - (before + bytes.length() - end - 4);
        }
        if (missingBytes <= 0) {
            if (head.toLowerCase(Locale.ROOT).contains("connection: close")) {
                close();
            }
            answer.tryComplete(new Answer(Integer.parseInt(head, 9, 12, 10), bodyBytes, Rig.secondsSince(began)));
        }
    }
}
