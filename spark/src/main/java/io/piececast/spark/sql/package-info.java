/**
 * Spark SQL's broadcast hash joins on a mapped table. It is not for users: its classes are public for Spark, which
 * reflects on plan nodes and names relations in generated code, and for the plugin.
 */
@NullMarked
package io.piececast.spark.sql;

import org.jspecify.annotations.NullMarked;
