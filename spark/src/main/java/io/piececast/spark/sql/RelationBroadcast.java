package io.piececast.spark.sql;

import io.piececast.table.BroadcastTable;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.execution.joins.HashedRelation;
import scala.reflect.ClassTag;

/** The broadcast of a mapped relation. Each value is a new view of the one table, and takes no time to make. */
public final class RelationBroadcast extends Broadcast<HashedRelation> {
    private static final long serialVersionUID = 1;

    private final Broadcast<BroadcastTable<?, ?>> table;
    private final RelationLayout layout;

    RelationBroadcast(Broadcast<BroadcastTable<?, ?>> table, RelationLayout layout) {
        super(table.id(), ClassTag.apply(HashedRelation.class));
        this.table = table;
        this.layout = layout;
    }

    @Override
    public HashedRelation getValue() {
        return new RelationData(table.value(), layout).createRelation();
    }

    @Override
    public void doUnpersist(boolean blocking) {
        table.unpersist(blocking);
    }

    @Override
    public void doDestroy(boolean blocking) {
        table.destroy(blocking);
    }
}
