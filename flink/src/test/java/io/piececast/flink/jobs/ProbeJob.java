package io.piececast.flink.jobs;

import io.piececast.FeedPin;
import io.piececast.flink.SideInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.async.ResultFuture;
import org.apache.flink.streaming.api.functions.async.RichAsyncFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * An endless job with three operators that read the side input {@code rules}: a busy one, an asynchronous one, and one
 * that gets no records. It fails if a value is missing, closed, older than the last, or replaced in mid-record.
 */
public final class ProbeJob {
    private static final long RECORD_NANOS = 5_000_000;

    private ProbeJob() {}

    public static StreamExecutionEnvironment create(Journal journal, int parallelism, Map<String, String> settings) {
        StreamExecutionEnvironment flink = new StreamExecutionEnvironment(Configuration.fromMap(settings));
        flink.setParallelism(parallelism);
        DataStream<Long> read = flink.fromSequence(0, Long.MAX_VALUE - 1)
                .uid("source")
                .map(new FirstRecordLogger(journal))
                .map(new SyncReadFunction(journal))
                .uid("reading");
        AsyncDataStream.unorderedWait(read.rebalance(), new AsyncReadFunction(journal), 1, TimeUnit.MINUTES)
                .uid("asynchronous")
                .filter(number -> false)
                .map(new SyncReadFunction(journal))
                .uid("idle")
                .startNewChain()
                .sinkTo(new DiscardingSink<>());
        return flink;
    }

    /** Makes the job's first attempt fail. */
    public static void crash(Journal journal) throws IOException {
        Files.createFile(getCrashMarkerFile(journal));
    }

    private static Path getCrashMarkerFile(Journal journal) {
        return Path.of(journal.file() + ".crash");
    }

    private static SideInput<CloseableModel> createRulesInput(Journal journal) {
        return SideInput.<Rules>named("rules").withSetUp("model", rules -> new CloseableModel(journal, rules));
    }

    /** Logs the first record that leaves the source. */
    private static final class FirstRecordLogger extends RichMapFunction<Long, Long> {
        private static final long serialVersionUID = 1;

        private final Journal journal;
        private boolean logged;

        FirstRecordLogger(Journal journal) {
            this.journal = journal;
        }

        @Override
        public Long map(Long number) {
            if (!logged) {
                logged = true;
                journal.add("emitted", "-", 0, 0);
            }
            return number;
        }
    }

    private static final class SyncReadFunction extends RichMapFunction<Long, Long> implements CheckpointedFunction {
        private static final long serialVersionUID = 1;

        private final Journal journal;
        private final SideInput<CloseableModel> rules;
        private transient ListState<Long> state;
        private long recordCount;
        private long version;

        SyncReadFunction(Journal journal) {
            this.journal = journal;
            this.rules = createRulesInput(journal);
        }

        @Override
        public void open(OpenContext context) {
            rules.open(getRuntimeContext());
        }

        @Override
        public Long map(Long number) {
            CloseableModel model = rules.value();
            LockSupport.parkNanos(RECORD_NANOS);
            String label = model.label();
            if (rules.value() != model || rules.version() < version) {
                throw new IllegalStateException("The version changed in mid-record, or went backwards");
            }
            var task = getRuntimeContext().getTaskInfo();
            if (task.getAttemptNumber() == 0 && Files.exists(getCrashMarkerFile(journal))) {
                throw new IllegalStateException("Asked to crash");
            }
            if (rules.version() > version) {
                version = rules.version();
                journal.add("read", label, task.getIndexOfThisSubtask(), recordCount);
            }
            recordCount++;
            return number;
        }

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            state = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("records", Types.LONG));
            state.get().forEach(count -> recordCount += count);
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) throws Exception {
            state.update(List.of(recordCount));
        }
    }

    private static final class AsyncReadFunction extends RichAsyncFunction<Long, Long> {
        private static final long serialVersionUID = 1;

        private final Journal journal;
        private final SideInput<CloseableModel> rules;
        private transient ExecutorService worker;
        private long version;

        AsyncReadFunction(Journal journal) {
            this.journal = journal;
            this.rules = createRulesInput(journal);
        }

        @Override
        public void open(OpenContext context) {
            rules.open(getRuntimeContext());
            worker = Executors.newFixedThreadPool(1);
        }

        @Override
        public void asyncInvoke(Long number, ResultFuture<Long> result) {
            worker.execute(() -> {
                try (FeedPin<CloseableModel> pin = rules.pin()) {
                    String label = pin.value().label();
                    if (pin.version() > version) {
                        version = pin.version();
                        journal.add("pinned", label, 0, 0);
                    }
                    result.complete(List.of(number));
                } catch (RuntimeException e) {
                    result.completeExceptionally(e);
                }
            });
        }

        @Override
        public void close() {
            if (worker != null) {
                worker.shutdown();
            }
        }
    }
}
