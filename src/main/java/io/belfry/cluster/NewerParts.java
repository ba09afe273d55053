package io.belfry.cluster;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.util.ClassUtil;
import io.belfry.model.ErrorCode;
import io.belfry.model.SentSince;
import io.belfry.model.Versioned;
import java.io.IOException;
import java.lang.reflect.AnnotatedElement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;

/** Keeps whatever is newer than the cluster's version off the wire, as {@link SentSince} describes. */
final class NewerParts extends BeanSerializerModifier {
    private static final long serialVersionUID = 1;

    private final transient IntSupplier version;

    /** @param version gives the cluster's */
    NewerParts(IntSupplier version) {
        this.version = version;
    }

    /** The first version that has a record, or a member of one. */
    static int since(AnnotatedElement part) {
        SentSince marked = part.getAnnotation(SentSince.class);
        return marked == null ? ClusterVersion.FIRST_ROLLING : marked.value();
    }

    /** A constant that is also stored has said its version already. */
    static int since(Enum<?> constant) {
        try {
            int marked = since(constant.getDeclaringClass().getField(constant.name()));
            return constant instanceof Versioned stored ? Math.max(marked, stored.since()) : marked;
        } catch (NoSuchFieldException e) {
            throw new IllegalStateException(e);
        }
    }

    static void requireSendable(int since, int version) {
        if (since > version) {
            throw ErrorCode.SERVICE_UNAVAILABLE.with("This needs version " + since
                    + " of the cluster, which works at version " + version + " until every node runs a newer release.");
        }
    }

    @Override
    public List<BeanPropertyWriter> changeProperties(
            SerializationConfig config, BeanDescription type, List<BeanPropertyWriter> members) {
        members.replaceAll(
                member -> member.getAnnotation(SentSince.class) == null ? member : new NewerMember(member, version));
        return members;
    }

    @Override
    public JsonSerializer<?> modifyEnumSerializer(
            SerializationConfig config, JavaType type, BeanDescription description, JsonSerializer<?> usual) {
        return refusingNewerConstants(type, usual);
    }

    @Override
    public JsonSerializer<?> modifyKeySerializer(
            SerializationConfig config, JavaType type, BeanDescription description, JsonSerializer<?> usual) {
        return type.isEnumType() ? refusingNewerConstants(type, usual) : usual;
    }

    @SuppressWarnings("unchecked") // Jackson made the usual serializer for this very type.
    private JsonSerializer<Object> refusingNewerConstants(JavaType type, JsonSerializer<?> usual) {
        Map<Object, Integer> versions = new HashMap<>();
        for (Object constant : ClassUtil.findEnumType(type.getRawClass()).getEnumConstants()) {
            versions.put(constant, since((Enum<?>) constant));
        }
        return new JsonSerializer<>() {
            @Override
            public void serialize(Object constant, JsonGenerator out, SerializerProvider provider) throws IOException {
                requireSendable(requireNonNull(versions.get(constant)), version.getAsInt());
                ((JsonSerializer<Object>) usual).serialize(constant, out, provider);
            }
        };
    }

    private static final class NewerMember extends BeanPropertyWriter {
        private static final long serialVersionUID = 1;

        private final int since;
        private final transient IntSupplier version;

        NewerMember(BeanPropertyWriter usual, IntSupplier version) {
            super(usual);
            this.since = usual.getAnnotation(SentSince.class).value();
            this.version = version;
        }

        @Override
        public void serializeAsField(Object owner, JsonGenerator out, SerializerProvider provider) throws Exception {
            if (since <= version.getAsInt()) {
                super.serializeAsField(owner, out, provider);
            }
        }
    }
}
