package io.piececast.spark.sql;

import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnaryExecNode;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Nil$;
import scala.collection.immutable.Seq;

/** Passes its child's rows on. When the exchange above collects them, they go to the driver's disk, with their keys. */
public final class PiececastBuildExec extends SparkPlan implements UnaryExecNode {
    private static final long serialVersionUID = 1;

    private final MappedRelationMode mode;
    private final SparkPlan child;

    /** Spark calls this with the product's elements to copy the node. */
    public PiececastBuildExec(MappedRelationMode mode, SparkPlan child) {
        this.mode = mode;
        this.child = child;
    }

    @Override
    public Tuple2<Object, Iterator<InternalRow>> executeCollectIterator() {
        CollectedRows rows = CollectedRows.collect(
                sparkContext(),
                // Spark attributes the job's stage to the node in whose scope its last RDD was created.
                encoder -> executeQuery(() -> encoder.encode(child.execute())),
                mode.createKeyEncoder(),
                conf().maxBroadcastTableSizeInBytes());
        return new Tuple2<>(rows.getStatistics().rowCount(), new CollectedRowIterator(rows, output().size()));
    }

    @Override
    public RDD<InternalRow> doExecute() {
        return child.execute();
    }

    /** An exchange is then reused for an equal one, whether or not both have this node. */
    @Override
    public SparkPlan doCanonicalize() {
        return child.canonicalized();
    }

    @Override
    public Seq<Attribute> output() {
        return child.output();
    }

    @Override
    public Partitioning outputPartitioning() {
        return child.outputPartitioning();
    }

    @Override
    public Seq<SortOrder> outputOrdering() {
        return child.outputOrdering();
    }

    @Override
    public SparkPlan child() {
        return child;
    }

    @Override
    public Seq<SparkPlan> children() {
        return Nil$.MODULE$.$colon$colon(child);
    }

    @Override
    public SparkPlan withNewChildInternal(SparkPlan newChild) {
        return new PiececastBuildExec(mode, newChild);
    }

    @Override
    public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> newChildren) {
        return withNewChildInternal(newChildren.head());
    }

    @Override
    public Iterator<Object> stringArgs() {
        return Iterator.empty();
    }

    @Override
    public int productArity() {
        return 2;
    }

    @Override
    public Object productElement(int index) {
        return switch (index) {
            case 0 -> mode;
            case 1 -> child;
            default -> throw new IndexOutOfBoundsException(index);
        };
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof PiececastBuildExec;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof PiececastBuildExec node && mode.equals(node.mode) && child.equals(node.child);
    }

    @Override
    public int hashCode() {
        return 31 * mode.hashCode() + child.hashCode();
    }
}
