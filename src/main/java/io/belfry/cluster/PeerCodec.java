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
import io.belfry.common.crypto.Keyring;
import io.belfry.common.crypto.Sealer;
import io.belfry.common.model.Arn;
import io.belfry.storage.Body;
import io.belfry.storage.RecordWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** Turns the records that nodes send each other into sealed bytes, and back. Only a holder of the master key can make or read them. */
final class PeerCodec {
    private final Sealer sealer;
    private final ObjectMapper mapper;

    PeerCodec(Keyring keys) {
        this.sealer = keys.peers();
        SimpleModule module = new SimpleModule().addKeyDeserializer(Arn.class, new KeyDeserializer() {
            @Override
            public Arn deserializeKey(String key, DeserializationContext context) {
                return Arn.parse(key);
            }
        });
        formsUnder(keys.sealer()).forEach(form -> form.addTo(module));
        this.mapper = CBORMapper.builder()
                .addModule(module)
                .setDefaultTyping(
                        new OwnInterfaces().init(JsonTypeInfo.Id.CLASS, null).inclusion(JsonTypeInfo.As.WRAPPER_ARRAY))
                .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
                .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
                .build();
    }

    byte[] seal(Object value) {
        return sealer.seal(write(value));
    }

    /** @throws Sealer.BrokenSealException unless a node of this cluster sealed it */
    <T> T open(byte[] sealed, Class<T> type) {
        return read(sealer.open(sealed), mapper.constructType(type));
    }

    byte[] writeAnswer(Object call, Class<?> callInterface, Object answer) {
        try {
            return mapper.writerFor(answerTypeOf(call, callInterface)).writeValueAsBytes(answer);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    <T> T readAnswer(Object call, Class<?> callInterface, byte[] answer) {
        return read(answer, answerTypeOf(call, callInterface));
    }

    private JavaType answerTypeOf(Object call, Class<?> callInterface) {
        return mapper.constructType(call.getClass()).findTypeParameters(callInterface)[0];
    }

    private byte[] write(Object value) {
        try {
            return mapper.writeValueAsBytes(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    private <T> T read(byte[] bytes, JavaType type) {
        try {
            return mapper.readValue(bytes, type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static boolean hasOwnForm(Class<?> type) {
        return formsUnder(new Sealer(0, new byte[Sealer.KEY_BYTES])).stream()
                .anyMatch(form -> form.type().equals(type));
    }

    private static List<StoredForm<?>> formsUnder(Sealer sealer) {
        return List.of(
                new StoredForm<>(
                        Arn.class, arn -> arn.toString().getBytes(UTF_8), bytes -> Arn.parse(new String(bytes, UTF_8))),
                new StoredForm<>(Body.class, Body::sealed, bytes -> Body.stored(bytes, sealer)),
                StoredForm.of(QueueCopy.class, copy -> copy.writeTo(new RecordWriter(256)), QueueCopy::read),
                StoredForm.of(Subscription.class, Subscription::encode, Subscription::decode),
                StoredForm.of(KmsKey.class, KmsKey::encode, KmsKey::decode));
    }

    /** Where one of Belfry's interfaces is expected, the record says which it is. It can be nothing but Belfry's own. */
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
