package io.piececast.core.scenarios;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** A value that runs a callback during deserialization, before it reads its payload. Works within one JVM only. */
final class CallbackValue implements Serializable {
    private static final long serialVersionUID = 1;
    private static final Map<UUID, Runnable> CALLBACKS = new ConcurrentHashMap<>();

    private final UUID callbackId = UUID.randomUUID();
    transient byte[] payload;

    CallbackValue(Runnable onDecode, int payloadSize) {
        CALLBACKS.put(callbackId, onDecode);
        payload = ScenarioSupport.randomBytes(payloadSize);
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
        out.defaultWriteObject();
        out.writeObject(payload);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        in.defaultReadObject();
        CALLBACKS.get(callbackId).run();
        payload = (byte[]) in.readObject();
    }
}
