package io.piececast.spark.sql;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a reader must know of a relation besides its table.
 *
 * @param dense null if the table maps each key to its rows
 */
record RelationLayout(
        KeyEncoding keyEncoding,
        int keyFieldCount,
        int fieldCount,
        boolean hasUniqueKeys,
        @Nullable DenseLayout dense) implements Serializable {}
