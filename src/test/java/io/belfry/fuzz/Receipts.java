package io.belfry.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.queue.Receipt;
import java.util.List;

/** A receipt handle. No change to a genuine one may stand for another delivery. */
final class Receipts implements Target {
    private static final Receipt GENUINE = new Receipt(7, 8, 9);

    @Override
    public boolean take(byte[] input) {
        Receipt receipt = Receipt.fromHandle(new String(input, UTF_8), FuzzedServer.KEYS.receipts());
        assertThat(receipt).isIn(null, GENUINE);
        return receipt != null;
    }

    @Override
    public List<byte[]> seeds() {
        return List.of(GENUINE.toHandle(FuzzedServer.KEYS.receipts()).getBytes(UTF_8));
    }
}
