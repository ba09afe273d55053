package io.belfry.common.wire;

import static java.util.Objects.requireNonNullElse;

/** The client side of the JSON and Query protocols, for Belfry's own commands. */
public enum ClientCodec {
    JSON,
    QUERY;

    public String contentType() {
        return this == JSON ? JsonCodec.INSTANCE.contentType() : "application/x-www-form-urlencoded";
    }

    public byte[] request(Service service, String action, Result parameters) {
        return this == JSON ? JsonOutput.document(parameters) : FormOutput.document(service, action, parameters);
    }

    public Params result(String action, byte[] response) {
        return this == JSON ? JsonCodec.read(response) : inside(action + "Result", response);
    }

    /** The code and the message of an error response. */
    public String error(byte[] response) {
        if (this == JSON) {
            Params error = JsonCodec.read(response);
            String type = String.valueOf(error.text("__type"));
            return type.substring(type.indexOf('#') + 1) + ": " + error.text("message");
        }
        Params error = inside("Error", response);
        return error.text("Code") + ": " + error.text("Message");
    }

    private static Params inside(String element, byte[] response) {
        return new TreeParams(
                requireNonNullElse(XmlReader.read(response).child(element), ParamNode.root()), QueryLayout.INSTANCE);
    }
}
