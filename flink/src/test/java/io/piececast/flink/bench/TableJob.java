package io.piececast.flink.bench;

import io.piececast.flink.SideInput;
import io.piececast.flink.jobs.Journal;
import java.io.Serializable;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReadOnlyBroadcastState;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.co.BroadcastProcessFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.util.Collector;

/** One job in three forms: with no table, with a side input, and with broadcast state. Each records when it is ready. */
record TableJob(Journal journal, int entries) implements Serializable {
    static final int PARALLELISM = 8;
    static final String READY = "ready";

    private static final int PROBE_COUNT = 16;
    private static final long RECORD_NANOS = 100_000_000;
    private static final List<String> COUNTRIES = List.of("US", "DE", "FR", "BR", "IN", "JP", "GB", "NG");
    private static final List<String> TIERS = List.of("free", "basic", "premium", "enterprise");

    private interface TableLookup {
        String get(String key) throws Exception;
    }

    static String createKey(long index) {
        return "user:" + (1_000_000_000L + 7 * index);
    }

    static String value(long index) {
        SplittableRandom random = new SplittableRandom(index);
        return COUNTRIES.get(random.nextInt(COUNTRIES.size())) + "|" + TIERS.get(random.nextInt(TIERS.size())) + "|"
                + HexFormat.of().toHexDigits(random.nextLong());
    }

    StreamExecutionEnvironment withNoTable() {
        return build(records -> records.map(new SideInputLookup(this, null)));
    }

    StreamExecutionEnvironment withSideInput(String token) {
        return build(records -> records.map(new SideInputLookup(this, SideInput.of("table", token))));
    }

    /** The entries are made in the job, which no real source could beat, and early records pass with no buffering. */
    StreamExecutionEnvironment withBroadcastState() {
        return build(records -> records.connect(records.getExecutionEnvironment()
                        .fromSequence(0, entries - 1)
                        .setParallelism(1)
                        .map(
                                index -> Tuple2.of(createKey(index), value(index)),
                                Types.TUPLE(Types.STRING, Types.STRING))
                        .setParallelism(1)
                        .broadcast(BroadcastStateLookup.TABLE))
                .process(new BroadcastStateLookup(this)));
    }

    private static StreamExecutionEnvironment build(Function<DataStream<Long>, DataStream<String>> enrich) {
        StreamExecutionEnvironment flink = new StreamExecutionEnvironment(Configuration.fromMap(Map.of(
                "pipeline.object-reuse", "true",
                "restart-strategy.type", "none",
                "execution.checkpointing.interval", "1 d",
                "execution.checkpointing.min-pause", "1 d")));
        flink.setParallelism(PARALLELISM);
        enrich.apply(flink.fromSequence(0, Long.MAX_VALUE - 1).map(TableJob::throttle))
                .sinkTo(new DiscardingSink<>());
        return flink;
    }

    private static Long throttle(Long number) {
        LockSupport.parkNanos(RECORD_NANOS);
        return number;
    }

    private void verify(int size, TableLookup table) throws Exception {
        for (long probe = 0; probe < PROBE_COUNT; probe++) {
            long index = (entries - 1) * probe / (PROBE_COUNT - 1);
            if (size != entries || !value(index).equals(table.get(createKey(index)))) {
                throw new IllegalStateException(
                        "The table is wrong at " + createKey(index) + ", or in its size " + size);
            }
        }
    }

    private void recordReady() {
        journal.add(READY, "-", 0, System.currentTimeMillis());
    }

    private static final class SideInputLookup extends RichMapFunction<Long, String> {
        private static final long serialVersionUID = 1;

        private final TableJob job;
        private final SideInput<Map<String, String>> table;

        SideInputLookup(TableJob job, SideInput<Map<String, String>> table) {
            this.job = job;
            this.table = table;
        }

        @Override
        public void open(OpenContext context) throws Exception {
            if (table != null) {
                table.open(getRuntimeContext());
                job.verify(table.value().size(), table.value()::get);
            }
            job.recordReady();
        }

        @Override
        public String map(Long number) {
            String key = createKey(number % job.entries());
            return table == null ? key : table.value().get(key);
        }
    }

    private static final class BroadcastStateLookup
            extends BroadcastProcessFunction<Long, Tuple2<String, String>, String> {
        static final MapStateDescriptor<String, String> TABLE =
                new MapStateDescriptor<>("table", Types.STRING, Types.STRING);
        private static final long serialVersionUID = 1;

        private final TableJob job;
        private transient BroadcastState<String, String> state;
        private int size;

        BroadcastStateLookup(TableJob job) {
            this.job = job;
        }

        @Override
        public void processBroadcastElement(Tuple2<String, String> entry, Context context, Collector<String> out)
                throws Exception {
            if (state == null) {
                state = context.getBroadcastState(TABLE);
            }
            state.put(entry.f0, entry.f1);
            if (++size == job.entries()) {
                job.verify(size, state::get);
                job.recordReady();
            }
        }

        @Override
        public void processElement(Long number, ReadOnlyContext context, Collector<String> out) throws Exception {
            ReadOnlyBroadcastState<String, String> table = context.getBroadcastState(TABLE);
            out.collect(Objects.requireNonNullElse(table.get(createKey(number % job.entries())), ""));
        }
    }
}
