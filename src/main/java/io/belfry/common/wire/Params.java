package io.belfry.common.wire;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request's parameters, or a structure inside them, whichever protocol carried them. An absent value is null and an
 * absent collection is empty. Collections keep the request's order. A value of the wrong type is an {@link
 * io.belfry.model.ApiException} that names the parameter.
 */
public interface Params {
    /** How many values, lists and structures it holds, at any depth. */
    int size();

    @Nullable
    String text(String name);

    @Nullable
    Integer integer(String name);

    /** Always finite. */
    @Nullable
    Double decimal(String name);

    /** In milliseconds since the epoch, from ISO 8601 or from seconds. */
    @Nullable
    Long timestamp(String name);

    @Nullable
    Params struct(String name);

    @Nullable
    Boolean flag(String name);

    /** Bytes that travel as Base64. */
    byte @Nullable [] blob(String name);

    List<String> texts(ListField field);

    List<Params> structs(ListField field);

    /** A pair with no value reads as empty text. */
    Map<String, String> textMap(MapField field);

    Map<String, Params> structMap(MapField field);
}
