package io.belfry.policy.access;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.InvalidDocumentException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A statement's Principal or NotPrincipal. */
final class Principals implements Clause {
    private static final int ACCOUNT_DIGITS = 12;

    private final boolean negated;
    private final boolean inDeny;
    private final List<String> written = new ArrayList<>();
    private final Set<String> services = new HashSet<>();
    private final Set<String> accounts = new HashSet<>();
    private final Set<String> arns = new HashSet<>();
    private boolean everyone;

    Principals(JsonNode node, boolean negated, boolean inDeny) {
        this.negated = negated;
        this.inDeny = inDeny;
        if ("*".equals(node.textValue())) {
            add("AWS", "*");
        } else if (node.isObject() && !node.isEmpty()) {
            for (Map.Entry<String, JsonNode> kind : node.properties()) {
                Elements.strings(element() + " " + kind.getKey(), kind.getValue())
                        .forEach(name -> add(kind.getKey(), name));
            }
        } else {
            throw new InvalidDocumentException(element() + " must be \"*\" or an object that names a principal");
        }
    }

    static boolean isRoot(String arn) {
        return arn.endsWith(":root");
    }

    private void add(String kind, String name) {
        written.add(name);
        switch (kind) {
            case "AWS" -> addAws(name);
            case "Service" -> services.add(name);
            case "Federated", "CanonicalUser" -> {
                // Valid on AWS, but no request to Belfry comes from one.
            }
            default -> throw new InvalidDocumentException("Unknown kind of principal: " + kind);
        }
    }

    private void addAws(String name) {
        Arn arn = Arn.tryParse(name);
        if (name.equals("*")) {
            everyone = true;
        } else if (name.length() == ACCOUNT_DIGITS && name.chars().allMatch(c -> c >= '0' && c <= '9')) {
            accounts.add(name);
        } else if (arn == null || name.contains("*")) {
            throw new InvalidDocumentException(
                    "A principal must be \"*\", an account id or an ARN without wildcards: " + name);
        } else if (arn.service().equals("iam") && isRoot(name)) {
            accounts.add(arn.account());
        } else {
            arns.add(name);
        }
    }

    @Override
    public boolean holds(AccessRequest request) {
        return negated != (everyone || names(request));
    }

    private boolean names(AccessRequest request) {
        Caller caller = request.caller();
        if (caller == null) {
            return request.service() != null && (services.contains(request.service()) || services.contains("*"));
        }
        // To escape a Deny through NotPrincipal, a user has to be named; its account is not enough.
        boolean accountCoversItsUsers = inDeny ? !negated : negated || request.delegates();
        return arns.contains(caller.principalArn())
                || (accounts.contains(caller.account()) && (accountCoversItsUsers || request.isFromRoot()));
    }

    @Override
    public String explain(AccessRequest request) {
        return Clause.mismatch(
                element(), written, request.caller() == null ? request.service() : request.principalArn());
    }

    private String element() {
        return negated ? "NotPrincipal" : "Principal";
    }
}
