package io.belfry.api.sigv4;

import io.belfry.common.model.Caller;
import org.jspecify.annotations.Nullable;

/** For {@code --dev}: takes any key as root, unverified. A key id that looks like an account selects that account. */
public final class DevAuthenticator implements Authenticator {
    @Override
    public @Nullable Authentication authenticate(SignedRequest request, long nowMillis) {
        Claim claim = Claim.of(request);
        if (claim == null) {
            return null;
        }
        Credential credential = claim.credential();
        String id = credential.keyId();
        boolean isAccount = id.length() == Caller.DEFAULT_ACCOUNT.length() && Ascii.isDigits(id);
        return credential.asRootOf(isAccount ? id : Caller.DEFAULT_ACCOUNT);
    }
}
