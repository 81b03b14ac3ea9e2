package io.piececast.spark.sql;

import java.io.Serializable;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Tells a task how to get the bytes of a row's key: project the key's fields, and take a part of that row. */
record KeyEncoder(KeyEncoding encoding, ProjectionFactory projectionFactory) implements Serializable {
    interface ProjectionFactory extends Serializable {
        /** Returns a function for one thread, whose results are backed by a {@code byte[]}. */
        Function<UnsafeRow, UnsafeRow> create();
    }
}
