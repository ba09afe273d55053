package io.belfry.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One connection to a loopback server, for requests that no client library would send. A character is a byte. */
public final class RawHttp implements AutoCloseable {
    private static final Pattern HEAD = Pattern.compile("(?is).*?content-length: (\\d+).*?\r\n\r\n");

    private final Socket socket;

    public RawHttp(String serverUrl) throws IOException {
        URI server = URI.create(serverUrl);
        assertThat(server.getHost()).isEqualTo("127.0.0.1");
        socket = new Socket(InetAddress.getByName(server.getHost()), server.getPort());
        socket.setSoTimeout(30_000);
    }

    /** The whole answer, head and body. */
    public static String get(String serverUrl, String target, String... headers) throws IOException {
        return send(serverUrl, request("GET " + target, "", headers));
    }

    public static String send(String serverUrl, String request) throws IOException {
        try (RawHttp connection = new RawHttp(serverUrl)) {
            connection.write(request);
            return connection.readToEnd();
        }
    }

    /** A request that asks the server to close after its answer. Its Host is localhost unless one is given. */
    public static String request(String methodAndTarget, String body, String... headers) {
        StringBuilder head = new StringBuilder(methodAndTarget).append(" HTTP/1.1\r\n");
        for (String header : headers) {
            head.append(header).append("\r\n");
        }
        if (head.indexOf("\nHost:") < 0) {
            head.append("Host: localhost\r\n");
        }
        return head + "Connection: close\r\nContent-Length: " + body.length() + "\r\n\r\n" + body;
    }

    public static String bodyOf(String answer) {
        return answer.substring(answer.indexOf("\r\n\r\n") + 4);
    }

    public void write(String bytes) throws IOException {
        socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
    }

    public String read(int count) throws IOException {
        return new String(socket.getInputStream().readNBytes(count), ISO_8859_1);
    }

    /** One answer that states its length, on a connection that stays open. */
    public String readAnswer() throws IOException {
        StringBuilder answer = new StringBuilder();
        byte[] buffer = new byte[4096];
        for (Matcher head = HEAD.matcher(answer);
                !head.reset().lookingAt() || answer.length() < head.end() + Integer.parseInt(head.group(1)); ) {
            int count = socket.getInputStream().read(buffer);
            if (count < 0) {
                throw new EOFException(answer.toString());
            }
            answer.append(new String(buffer, 0, count, ISO_8859_1));
        }
        return answer.toString();
    }

    /** Fails if the server does not end the connection. */
    public String readToEnd() throws IOException {
        return read(Integer.MAX_VALUE);
    }

    /** Returns once the server has noticed, with whatever it had answered. */
    public String hangUp() throws IOException {
        socket.shutdownOutput();
        return readToEnd();
    }

    /** Ends the connection as a crashed client's would. */
    public void reset() throws IOException {
        socket.setSoLinger(true, 0);
        socket.close();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
