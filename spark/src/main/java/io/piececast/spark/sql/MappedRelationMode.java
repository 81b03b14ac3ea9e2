package io.piececast.spark.sql;

import io.piececast.StoreFullException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.sql.execution.joins.HashedRelationBroadcastMode;
import org.apache.spark.sql.execution.joins.HashedRelationWithAllNullKeys$;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Builds a mapped relation from the rows that a {@link PiececastBuildExec} has collected, if they are large enough, and
 * else Spark's own. It equals the mode that it replaces, so the join's required distribution still holds.
 */
public final class MappedRelationMode extends HashedRelationBroadcastMode {
    private static final long serialVersionUID = 1;

    private final long minSize;

    MappedRelationMode(HashedRelationBroadcastMode stockMode, long minSize) {
        super(stockMode.key(), stockMode.isNullAware());
        this.minSize = minSize;
    }

    @Override
    public HashedRelation transform(Iterator<InternalRow> input, Option<Object> rowCount) {
        if (!(input instanceof CollectedRowIterator iterator)) {
            return super.transform(input, rowCount);
        }
        try (CollectedRows rows = iterator.rows) {
            RowStatistics statistics = rows.getStatistics();
            if (isNullAware() && statistics.nullKeyCount() > 0) {
                return HashedRelationWithAllNullKeys$.MODULE$;
            }
            if (statistics.keyedRowCount() > 0 && statistics.keyedRowBytes() >= minSize) {
                try {
                    return RelationBuilder.build(rows, getKeyEncoding(), key().size(), iterator.fieldCount)
                            .createRelation();
                } catch (IOException | UncheckedIOException | StoreFullException | IllegalArgumentException e) {
                    SqlLog.warn("Piececast cannot map a join's relation, so the join uses Spark's own: " + e);
                }
            }
            return super.transform(input, rowCount);
        }
    }

    KeyEncoder createKeyEncoder() {
        Seq<Expression> key = key();
        return new KeyEncoder(getKeyEncoding(), () -> UnsafeProjection.create(key)::apply);
    }

    private KeyEncoding getKeyEncoding() {
        return KeyEncoding.forJoin(CollectionConverters.asJava(key()).stream()
                .map(Expression::dataType)
                .toList());
    }
}
