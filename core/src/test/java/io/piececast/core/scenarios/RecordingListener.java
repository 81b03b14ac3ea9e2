package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.BroadcastEvent;
import io.piececast.BroadcastListener;
import io.piececast.BroadcastManager;
import io.piececast.FetchProgress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Records the events and progress updates of one manager. */
final class RecordingListener implements BroadcastListener {
    final List<BroadcastEvent> events = new CopyOnWriteArrayList<>();
    final List<FetchProgress> progress = new CopyOnWriteArrayList<>();

    static RecordingListener attachTo(BroadcastManager manager) {
        RecordingListener listener = new RecordingListener();
        manager.addListener(listener);
        return listener;
    }

    List<BroadcastEvent.Type> getTypes() {
        return events.stream().map(BroadcastEvent::type).toList();
    }

    /** Waits for the first event of a type. */
    BroadcastEvent awaitEvent(BroadcastEvent.Type type) {
        ScenarioSupport.waitUntil(() -> assertThat(getTypes()).contains(type));
        return events.get(getTypes().indexOf(type));
    }

    @Override
    public void onEvent(BroadcastEvent event) {
        events.add(event);
    }

    @Override
    public void onProgress(FetchProgress update) {
        progress.add(update);
    }
}
