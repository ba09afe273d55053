package io.belfry.delivery.lambda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class SocketOwnersTest {
    /** Java's sockets are IPv6 ones where the machine has it, which the kernel lists apart from those of other runtimes. */
    @Test
    void aConnectionBelongsOnlyToTheFamilyThatHoldsItsClientEnd() throws IOException {
        assumeTrue(SocketOwners.canTell());
        InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
        try (ServerSocket listener = new ServerSocket(0, 1, loopback);
                Socket connection = new Socket(loopback, listener.getLocalPort())) {
            SocketAddress server =
                    SocketAddress.inetSocketAddress(new InetSocketAddress(loopback, listener.getLocalPort()));
            SocketAddress client =
                    SocketAddress.inetSocketAddress(new InetSocketAddress(loopback, connection.getLocalPort()));
            SocketAddress samePortElsewhere = SocketAddress.inetSocketAddress(new InetSocketAddress(
                    InetAddress.getByAddress(new byte[] {127, 0, 0, 2}), connection.getLocalPort()));
            ProcessHandle parent = ProcessHandle.current().parent().orElseThrow();

            assertThat(SocketOwners.isHeldUnder(parent, client, server)).isTrue();
            assertThat(SocketOwners.isHeldUnder(parent, samePortElsewhere, server))
                    .isFalse();
            assertThat(SocketOwners.isHeldUnder(ProcessHandle.current(), client, server))
                    .isFalse();
        }
    }
}
