package io.belfry.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import io.belfry.broker.kms.KmsKey;
import io.belfry.broker.queue.QueueCopy;
import io.belfry.broker.topic.Subscription;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.storage.Body;
import io.belfry.storage.RecordWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/**
 * Turns the records that nodes send each other into bytes, and back. A message is CBOR, followed by two bytes with the
 * version that its sender knew the cluster to work at. {@code WireSchemaTest} pins every name that a message can hold.
 */
final class PeerCodec {
    private final ClusterVersion version;
    private final ObjectMapper mapper;

    /** @param sealer the one that bodies are stored under */
    PeerCodec(Sealer sealer, ClusterVersion version) {
        this(sealer, version, WireNames.load());
    }

    PeerCodec(Sealer sealer, ClusterVersion version, Map<String, String> classesByName) {
        this.version = version;
        SimpleModule module = new SimpleModule().addKeyDeserializer(Arn.class, new KeyDeserializer() {
            @Override
            public Arn deserializeKey(String key, DeserializationContext context) {
                return Arn.parse(key);
            }
        });
        module.setSerializerModifier(new NewerParts(version::current));
        storedForms(sealer).forEach(form -> form.addTo(module));
        this.mapper = CBORMapper.builder()
                .addModule(module)
                .setDefaultTyping(new OwnInterfaces()
                        .init(JsonTypeInfo.Id.CUSTOM, new WireNames(classesByName, version::current))
                        .inclusion(JsonTypeInfo.As.WRAPPER_ARRAY))
                .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
                .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
                .build();
    }

    /** @throws ApiException if the value holds a call or a constant that is newer than the cluster's version */
    byte[] write(Object value) {
        return write(value, mapper.constructType(value.getClass()));
    }

    /** @throws SetupException if this node is too old for the sender's version */
    <T> T read(byte[] message, Class<T> type) {
        return read(message, mapper.constructType(type));
    }

    /** @param callInterface the call's generic interface, whose type argument is the type of the answer */
    byte[] writeAnswer(Object call, Class<?> callInterface, Object answer) {
        return write(answer, answerTypeOf(call.getClass(), callInterface));
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    <T> T readAnswer(Object call, Class<?> callInterface, byte[] answer) {
        return read(answer, answerTypeOf(call.getClass(), callInterface));
    }

    JavaType answerTypeOf(Class<?> call, Class<?> callInterface) {
        return mapper.constructType(call).findTypeParameters(callInterface)[0];
    }

    /** For describing the protocol. */
    ObjectMapper mapper() {
        return mapper;
    }

    static List<StoredForm<?>> storedForms(Sealer sealer) {
        return List.of(
                new StoredForm<>(
                        "ARN",
                        Arn.class,
                        arn -> arn.toString().getBytes(UTF_8),
                        bytes -> Arn.parse(new String(bytes, UTF_8))),
                new StoredForm<>("body", Body.class, Body::sealed, bytes -> Body.stored(bytes, sealer)),
                StoredForm.of(
                        "queue copy",
                        QueueCopy.class,
                        copy -> copy.writeTo(new RecordWriter(256), sealer),
                        in -> QueueCopy.read(in, sealer)),
                StoredForm.of("subscription", Subscription.class, Subscription::encode, Subscription::decode),
                StoredForm.of("KMS key", KmsKey.class, KmsKey::encode, KmsKey::decode));
    }

    private byte[] write(Object value, JavaType type) {
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        // The check covers the parts that travel as they are stored.
        version.enforceDuring(() -> {
            try {
                mapper.writerFor(type).writeValue(message, value);
            } catch (IOException e) {
                throw e.getCause() instanceof ApiException tooNew ? tooNew : new UncheckedIOException(e);
            }
        });
        // The version is read last, so that it covers all of the content even if it has just risen.
        message.writeBytes(ByteBuffer.allocate(Short.BYTES)
                .putShort((short) version.current())
                .array());
        return message.toByteArray();
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    private <T> T read(byte[] message, JavaType type) {
        int length = message.length - Short.BYTES;
        version.learn(ByteBuffer.wrap(message).getShort(length));
        try {
            return mapper.readValue(message, 0, length, type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Where one of Belfry's interfaces is expected, the record is sent with its name from {@link WireNames}. */
    private static final class OwnInterfaces extends ObjectMapper.DefaultTypeResolverBuilder {
        private static final long serialVersionUID = 1;
        private static final String OWN = "io.belfry.";

        OwnInterfaces() {
            super(
                    ObjectMapper.DefaultTyping.OBJECT_AND_NON_CONCRETE,
                    BasicPolymorphicTypeValidator.builder().allowIfSubType(OWN).build());
        }

        @Override
        public boolean useForType(JavaType type) {
            return type.isInterface() && type.getRawClass().getName().startsWith(OWN);
        }
    }
}
