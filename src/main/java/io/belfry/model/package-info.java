/**
 * The values that all other packages speak of: ARNs, messages, errors and the clock. Users of the embedded server catch
 * {@link io.belfry.model.SetupException}, so its name is released API.
 */
package io.belfry.model;
