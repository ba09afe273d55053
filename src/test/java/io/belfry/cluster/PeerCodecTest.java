package io.belfry.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.ApiException;
import io.belfry.model.SentSince;
import io.belfry.model.SetupException;
import io.belfry.storage.Format;
import io.belfry.storage.WritableFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PeerCodecTest {
    private static final int NEXT = Format.VERSION + 1;

    private final ClusterVersion version = new ClusterVersion(new WritableFormat(), Format.VERSION);

    interface Call {}

    record Envelope(Call call) {}

    enum Colour {
        RED,
        @SentSince(NEXT)
        BLUE
    }

    record Paint(Colour colour, Map<Colour, Integer> stock) implements Call {}

    record RenamedPaint(
            @JsonProperty("colour") Colour hue,
            Map<Colour, Integer> stock,
            @SentSince(NEXT) String finish) implements Call {}

    @SentSince(NEXT)
    record Varnish() implements Call {}

    @Test
    void aRenamedAndGrownRecordIsReadByTheOlderNodeAndReadsIt() {
        PeerCodec older = codecWith(Paint.class);
        PeerCodec newer = codecWith(RenamedPaint.class);
        Envelope plain = new Envelope(new Paint(Colour.RED, Map.of(Colour.RED, 1)));

        byte[] sent = newer.write(new Envelope(new RenamedPaint(Colour.RED, Map.of(Colour.RED, 1), "matt")));

        assertThat(older.read(sent, Envelope.class)).isEqualTo(plain);
        assertThat(newer.read(older.write(plain), Envelope.class).call())
                .isEqualTo(new RenamedPaint(Colour.RED, Map.of(Colour.RED, 1), null));
    }

    @Test
    void aCallOrAConstantThatIsNewerThanTheClusterIsNotSent() {
        for (Call call : List.of(
                new Varnish(), new Paint(Colour.BLUE, Map.of()), new Paint(Colour.RED, Map.of(Colour.BLUE, 1)))) {
            assertThatThrownBy(() -> codecWith(call.getClass()).write(new Envelope(call)))
                    .isInstanceOf(ApiException.class)
                    .hasMessageContaining("needs version " + NEXT);
        }
    }

    @Test
    void aMessageOfANewerVersionShowsThatThisNodeIsTooOld() {
        PeerCodec codec = codecWith(Paint.class);
        byte[] message = codec.write(new Envelope(new Paint(Colour.RED, Map.of())));
        message[message.length - 1] = NEXT;

        assertThatThrownBy(() -> codec.read(message, Envelope.class))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("works at version " + NEXT);
        assertThat(version.nodeIsTooOld()).isTrue();
    }

    private PeerCodec codecWith(Class<?> call) {
        return new PeerCodec(new Sealer(0, new byte[Sealer.KEY_BYTES]), version, Map.of("paint", call.getName()));
    }
}
