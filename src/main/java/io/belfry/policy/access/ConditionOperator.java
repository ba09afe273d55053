package io.belfry.policy.access;

import io.belfry.common.net.AddressRange;
import io.belfry.common.net.IpLiterals;
import io.belfry.model.InvalidDocumentException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A condition operator, such as StringLike, without a set qualifier or {@code IfExists}. A negated one holds when no
 * value matches.
 */
record ConditionOperator(boolean negated, Function<String, ValueTest> compiler) {

    /** Returns null for a name that is no operator. */
    static @Nullable ConditionOperator named(String name, boolean withVariables) {
        return switch (name) {
            case "StringEquals", "StringNotEquals" -> text(name, Glob.Syntax.EXACT, withVariables);
            case "StringEqualsIgnoreCase", "StringNotEqualsIgnoreCase" ->
                text(name, Glob.Syntax.EXACT_IGNORING_CASE, withVariables);
            case "StringLike", "StringNotLike" -> text(name, Glob.Syntax.WILDCARDS, withVariables);
            // On AWS, too, ArnEquals takes wildcards.
            case "ArnEquals", "ArnNotEquals", "ArnLike", "ArnNotLike" -> text(name, Glob.Syntax.ARN, withVariables);
            case "NumericEquals", "NumericNotEquals", "DateEquals", "DateNotEquals" -> ordered(name, sign -> sign == 0);
            case "NumericLessThan", "DateLessThan" -> ordered(name, sign -> sign < 0);
            case "NumericLessThanEquals", "DateLessThanEquals" -> ordered(name, sign -> sign <= 0);
            case "NumericGreaterThan", "DateGreaterThan" -> ordered(name, sign -> sign > 0);
            case "NumericGreaterThanEquals", "DateGreaterThanEquals" -> ordered(name, sign -> sign >= 0);
            case "IpAddress", "NotIpAddress" -> of(name, ConditionOperator::addressRange);
            case "Bool" -> of(name, ConditionOperator::bool);
            case "BinaryEquals" -> of(name, ConditionOperator::binary);
            case "Null" -> of(name, ConditionOperator::present);
            default -> null;
        };
    }

    static boolean isTrue(String text) {
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw new InvalidDocumentException("Neither true nor false: " + text);
        }
        return Boolean.parseBoolean(text);
    }

    private static ConditionOperator of(String name, Function<String, ValueTest> compiler) {
        return new ConditionOperator(name.contains("Not"), compiler);
    }

    private static ConditionOperator text(String name, Glob.Syntax syntax, boolean withVariables) {
        return of(name, text -> Template.compile(text, syntax, withVariables));
    }

    private static ConditionOperator ordered(String name, IntPredicate accepts) {
        Scale scale = name.startsWith("Date") ? Scale.DATE : Scale.NUMBER;
        return of(name, text -> scale.compile(text, accepts));
    }

    private static ValueTest bool(String text) {
        String expected = String.valueOf(isTrue(text));
        return (actual, request) -> expected.equalsIgnoreCase(actual);
    }

    private static ValueTest addressRange(String text) {
        try {
            AddressRange range = AddressRange.parse(text);
            return (actual, request) -> {
                InetAddress address = IpLiterals.parse(actual);
                return address != null && range.contains(address);
            };
        } catch (InvalidDocumentException e) {
            throw new InvalidDocumentException("Not an IP address or range: " + text);
        }
    }

    /** A test runs only when the key is present, so its answer is fixed. */
    private static ValueTest present(String text) {
        boolean wantsAbsent = isTrue(text);
        return (actual, request) -> !wantsAbsent;
    }

    private static ValueTest binary(String text) {
        try {
            byte[] expected = Base64.getDecoder().decode(text);
            return (actual, request) -> Arrays.equals(expected, actual.getBytes(StandardCharsets.UTF_8));
        } catch (IllegalArgumentException e) {
            throw new InvalidDocumentException("Not Base64: " + text);
        }
    }
}
