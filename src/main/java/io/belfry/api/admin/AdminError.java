package io.belfry.api.admin;

/** The body of any admin answer whose status is not 200. */
public record AdminError(String code, String message) {}
