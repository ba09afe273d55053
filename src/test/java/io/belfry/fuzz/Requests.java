package io.belfry.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import io.belfry.storage.StoreKeys;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/**
 * Query, JSON and CBOR requests, through their actions to a shard and back. Each meets the same store. What one changes
 * must also load again, and work afterwards.
 */
final class Requests implements Target {
    private static final String CLOUDWATCH_JSON = "monitoring JSON_1_0 ";
    private static final XMLInputFactory XML = XMLInputFactory.newFactory();

    private final Fixture fixture = Fixture.INSTANCE;
    private FuzzedServer sandbox;

    @Override
    public boolean take(byte[] input) {
        if (sandbox == null) {
            sandbox = new FuzzedServer(fixture.rows);
        }
        FuzzedServer.Answer answer = sandbox.send(fixture.expand(new String(input, ISO_8859_1)));
        check(answer);
        if (sandbox.hasChanged()) {
            FuzzedServer changed = sandbox;
            close();
            try (FuzzedServer restarted = new FuzzedServer(changed.rows())) {
                fixture.exercise(restarted).forEach(Requests::check);
            }
        }
        return answer.status() == 200;
    }

    @Override
    public List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>(Target.super.seeds());
        Target.linesOf("Requests").stream()
                .filter(line -> line.startsWith(CLOUDWATCH_JSON))
                .map(this::inCbor)
                .forEach(seeds::add);
        return seeds;
    }

    @Override
    public void close() {
        if (sandbox != null) {
            sandbox.close();
            sandbox = null;
        }
    }

    private byte[] inCbor(String line) {
        String[] parts = fixture.expand(line).split(" ", 4);
        try {
            return StoreKeys.concat(
                    ("monitoring CBOR " + parts[2] + " ").getBytes(UTF_8),
                    new CBORMapper().writeValueAsBytes(new ObjectMapper().readTree(parts[3])));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void check(FuzzedServer.Answer answer) {
        assertThat(answer.status()).as(answer::text).isLessThan(500);
        if (answer.text().startsWith("<")) {
            try {
                XMLStreamReader reader = XML.createXMLStreamReader(new ByteArrayInputStream(answer.body()));
                while (reader.hasNext()) {
                    if (reader.next() == XMLStreamReader.CHARACTERS) {
                        reader.getText();
                    }
                }
            } catch (XMLStreamException e) {
                throw new AssertionError("the answer is not XML: " + answer.text(), e);
            }
        }
    }
}
