/**
 * The one engine that sends stored messages again. {@link io.belfry.broker.resend.Resender} reads a {@link
 * io.belfry.broker.resend.ResendSource} and hands each message to a {@link io.belfry.broker.resend.ResendTarget}. It has three
 * users: move tasks ({@code queue.Mover}), a subscription's ReplayPolicy ({@code topic.Replayer}), and the commands
 * {@code redrive} and {@code replay} ({@code redrive.Redriver}).
 */
package io.belfry.broker.resend;
