package io.belfry.api.admin;

/** One call of the admin API: {@code POST /admin/NAME}, with these records as JSON. */
public record Operation<Q, A>(String name, Class<Q> request, Class<A> answer) {}
