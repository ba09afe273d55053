package io.belfry.policy.filter;

import com.fasterxml.jackson.databind.node.TextNode;
import io.belfry.model.Json;
import java.math.BigDecimal;
import java.util.Locale;

/** A JSON scalar, in a policy or in a message. Values of different types are never equal. */
sealed interface JsonScalar {
    String json();

    record Text(String text) implements JsonScalar {
        @Override
        public String json() {
            return Json.write(TextNode.valueOf(text));
        }
    }

    /** A double more than covers the nine digits and five decimals that SNS promises. */
    record Numeric(double number) implements JsonScalar {
        public Numeric {
            number += 0.0; // Turns -0 into 0.
        }

        @Override
        public String json() {
            return Double.isFinite(number)
                    ? BigDecimal.valueOf(number).stripTrailingZeros().toPlainString()
                    : Double.toString(number);
        }
    }

    enum Literal implements JsonScalar {
        TRUE,
        FALSE,
        NULL;

        @Override
        public String json() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
