package io.piececast.spi.support;

import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** An object stream that takes its classes, those of proxies too, from one loader. For one thread. */
public class ClassLoaderObjectInputStream extends ObjectInputStream {
    private final ClassLoader loader;

    /** Set only under a custom filter factory, which is free to discard a stream's own filter. */
    private @Nullable ObjectInputFilter classFilter;

    /** The list of Collections.nCopies reports an Object[] to the filter, and allocates none. */
    private boolean containsCopiesList;

    /** Reads the stream's header from {@code in}, which may block. */
    public ClassLoaderObjectInputStream(InputStream in, ClassLoader loader) throws IOException {
        super(in);
        this.loader = loader;
    }

    /**
     * Applies {@code filter}, or the JVM's filter if it is null, and {@link HeapLimit}. Call it at most once, before the
     * first read, in place of {@link #setObjectInputFilter}.
     */
    public final void applyFilter(@Nullable ObjectInputFilter filter) {
        ObjectInputFilter limited = new HeapLimitFilter(filter != null ? filter : getObjectInputFilter());
        setObjectInputFilter(limited);
        classFilter = getObjectInputFilter() == limited ? null : filter;
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass descriptor) throws IOException, ClassNotFoundException {
        String name = descriptor.getName();
        containsCopiesList |= name.equals("java.util.Collections$CopiesList");
        try {
            return loadClass(name);
        } catch (ClassNotFoundException e) {
            // Primitive types have no loader.
            if (name.indexOf('.') < 0 && super.resolveClass(descriptor).isPrimitive()) {
                return super.resolveClass(descriptor);
            }
            throw e;
        }
    }

    @Override
    @SuppressWarnings("deprecation") // The stream needs the class, and no other method gives it.
    protected Class<?> resolveProxyClass(String[] names) throws IOException, ClassNotFoundException {
        Class<?>[] interfaces = new Class<?>[names.length];
        ClassLoader definer = loader;
        for (int i = 0; i < names.length; i++) {
            interfaces[i] = loadClass(names[i]);
            if (!Modifier.isPublic(interfaces[i].getModifiers())) {
                definer = interfaces[i].getClassLoader();
            }
        }
        return Proxy.getProxyClass(definer, interfaces);
    }

    private Class<?> loadClass(String name) throws InvalidClassException, ClassNotFoundException {
        Class<?> type = Class.forName(name, false, loader);
        if (classFilter != null && new FilterQuery(type, -1, 1, 0, 0).isRejectedBy(classFilter)) {
            throw new InvalidClassException(name, "rejected by the deserialization filter");
        }
        return type;
    }

    private final class HeapLimitFilter implements ObjectInputFilter {
        private final @Nullable ObjectInputFilter delegate;

        HeapLimitFilter(@Nullable ObjectInputFilter delegate) {
            this.delegate = delegate;
        }

        @Override
        public Status checkInput(FilterInfo info) {
            // Not UNDECIDED, which a filter factory may turn into a rejection.
            Status status = delegate == null ? Status.ALLOWED : delegate.checkInput(info);
            Class<?> type = info.serialClass();
            if (status != Status.REJECTED && type != null && !(containsCopiesList && type == Object[].class)) {
                HeapLimit.checkArray(type, info.arrayLength());
            }
            return status;
        }
    }
}
