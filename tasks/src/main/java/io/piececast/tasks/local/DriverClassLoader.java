package io.piececast.tasks.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.tasks.local.WorkerConnection.FrameType;
import io.piececast.tasks.local.WorkerConnection.WorkerFrame;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Requests from the driver the classes that are not on the class path, such as those of a single-file program. */
final class DriverClassLoader extends ClassLoader {
    private final Consumer<WorkerFrame> sender;
    private volatile CompletableFuture<byte[]> response = new CompletableFuture<>();

    DriverClassLoader(Consumer<WorkerFrame> sender) {
        super("driver", DriverClassLoader.class.getClassLoader());
        this.sender = sender;
    }

    void completeRequest(byte[] classFile) {
        response.complete(classFile);
    }

    @Override
    protected synchronized Class<?> findClass(String name) throws ClassNotFoundException {
        response = new CompletableFuture<>();
        sender.accept(new WorkerFrame(FrameType.CLASS_REQUEST, name.getBytes(UTF_8)));
        // Needs no timeout: this JVM exits when the driver does.
        byte[] classFile = response.join();
        if (classFile.length == 0) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, classFile, 0, classFile.length);
    }
}
