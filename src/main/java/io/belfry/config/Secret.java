package io.belfry.config;

/** A password from the config file, which no log or error shows. */
public record Secret(String text) {
    @Override
    public String toString() {
        return "****";
    }
}
