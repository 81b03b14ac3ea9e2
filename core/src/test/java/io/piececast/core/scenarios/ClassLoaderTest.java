package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.SerializationException;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ClassLoaderTest extends ScenarioSupport {
    /** The first job also starts the default manager, and none destroys what it read or published. */
    @Test
    void fiftyJobsLeakNoClassLoader() throws Exception {
        byte[] handle = serialize(open().broadcast(List.of(new JobClassLoader.UserJob(), randomBytes(4 * PIECE_SIZE))));

        launchJvm().run(() -> {
            List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
            for (int i = 0; i < 50; i++) {
                loaders.add(runJob(handle));
            }
            loaders.forEach(ScenarioSupport::awaitCollection);
            assertThat(getCounter(BroadcastManager.getDefault(), Counter.DECODES))
                    .isEqualTo(100);
        });
    }

    private static WeakReference<ClassLoader> runJob(byte[] handle) throws Exception {
        JobClassLoader loader = new JobClassLoader();
        return JobClassLoader.callWithContextLoader(loader, () -> {
            Function<Broadcast<?>, Object> job = loader.newJob();
            List<?> fetched = (List<?>) job.apply((Broadcast<?>) deserialize(handle));
            List<?> published =
                    (List<?>) job.apply(BroadcastManager.getDefault().broadcast(fetched));
            assertThat(List.of(fetched.get(0), published.get(0))).hasOnlyElementsOfType(job.getClass());
            return new WeakReference<>(loader);
        });
    }

    @Test
    void aHandleThatOutlivesAJobReleasesItsLoaderAtTheNextRead() throws Exception {
        Broadcast<Object> longLived = resolveAt(open(), open().broadcast(new JobClassLoader.UserJob()));
        WeakReference<ClassLoader> loader =
                new WeakReference<>(JobClassLoader.callWithContextLoader(new JobClassLoader(), longLived::value)
                        .getClass()
                        .getClassLoader());

        assertThat(longLived.value()).isInstanceOf(JobClassLoader.UserJob.class);
        awaitCollection(loader);
        assertThat(longLived.isValid()).isTrue();
    }

    @Test
    void aMissingClassIsReported() {
        Broadcast<Object> copy = resolveAt(open(), open().broadcast(List.of(new JobClassLoader.UserJob())));

        assertThatThrownBy(
                        () -> JobClassLoader.callWithContextLoader(ClassLoader.getPlatformClassLoader(), copy::value))
                .isInstanceOf(SerializationException.class)
                .hasMessageContainingAll(JobClassLoader.UserJob.class.getName(), "class path");
        assertThat(copy.value()).isInstanceOf(List.class);
    }

    @Test
    void theCommonPoolReadsWithTheLoaderOfTheJob() throws Exception {
        BroadcastManager receiver = open();
        Broadcast<Object> handle = open().broadcast(new JobClassLoader.UserJob());
        JobClassLoader loader = new JobClassLoader();
        Broadcast<Object> copy = JobClassLoader.callWithContextLoader(loader, () -> resolveAt(receiver, handle));
        FutureTask<Object> read = new FutureTask<>(copy::value);
        ForkJoinPool.commonPool().execute(read);

        assertThat(read.get().getClass().getClassLoader()).isSameAs(loader);
    }
}
