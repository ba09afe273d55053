/**
 * The YAML config file: one record for each section, with the code that reads and checks it.
 */
package io.belfry.config;
