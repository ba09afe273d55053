/**
 * What operators watch: CloudWatch's metrics and alarms, delivery status logs, and the series that Prometheus scrapes.
 */
package io.belfry.monitoring;
