package io.piececast.spark.sql;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** Adds {@link MappedJoinRule} to a session, as a columnar rule: only those run both with and without AQE. */
public final class JoinExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
    /** Called by Spark. */
    public JoinExtensions() {}

    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
        if (SqlInternals.areKnown()) {
            extensions.injectColumnar(_ -> new ColumnarRule() {
                private final Rule<SparkPlan> rule = new MappedJoinRule();

                @Override
                public Rule<SparkPlan> postColumnarTransitions() {
                    return rule;
                }
            });
        }
        return BoxedUnit.UNIT;
    }
}
