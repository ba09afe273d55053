package io.belfry.api.sigv4;

import io.belfry.model.Caller;
import io.belfry.model.ErrorCode;

/**
 * An access key id and the scope of the signature: {@code id/date/region/service/aws4_request}.
 *
 * @param scope all that follows the id
 */
record Credential(String keyId, String scope, String date, String region, String service) {
    static final String TERMINATOR = "aws4_request";

    /**
     * Limits the name of a region or a service. Regions end up in ARNs, and both end up in the cache of SigV4 signing
     * keys.
     */
    private static final int MAX_NAME_LENGTH = 40;

    /** Splits from the right, since an access key id that the caller made up may hold slashes. */
    static Credential parse(String text) {
        int terminator = text.lastIndexOf('/');
        int service = text.lastIndexOf('/', terminator - 1);
        int region = text.lastIndexOf('/', service - 1);
        int date = text.lastIndexOf('/', region - 1);
        if (date < 0) {
            throw ErrorCode.INCOMPLETE_SIGNATURE.with(
                    "Credential must have 5 slash-delimited elements: keyid/date/region/service/" + TERMINATOR + ".");
        }
        if (!text.endsWith("/" + TERMINATOR)) {
            throw ErrorCode.SIGNATURE_DOES_NOT_MATCH.with(
                    "Credential should be scoped with a valid terminator: '" + TERMINATOR + "'.");
        }
        return new Credential(
                text.substring(0, date),
                text.substring(date + 1),
                text.substring(date + 1, region),
                checkedName("region", text.substring(region + 1, service)),
                checkedName("service", text.substring(service + 1, terminator)));
    }

    Authentication asRootOf(String account) {
        return new Authentication(Caller.root(account, region), service, null);
    }

    private static String checkedName(String kind, String name) {
        boolean valid = !name.isEmpty() && name.length() <= MAX_NAME_LENGTH;
        for (int i = 0; valid && i < name.length(); i++) {
            valid = Ascii.isLetterOrDigit(name.charAt(i)) || name.charAt(i) == '-';
        }
        if (!valid) {
            throw ErrorCode.SIGNATURE_DOES_NOT_MATCH.with("Credential should be scoped to a valid " + kind + ": 1 to "
                    + MAX_NAME_LENGTH + " letters, digits and hyphens.");
        }
        return name;
    }
}
