package io.piececast.transport.aeron;

import java.io.FileDescriptor;
import java.lang.reflect.Method;
import java.nio.channels.DatagramChannel;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Linux's UDP segmentation and receive offloads, with which one system call moves dozens of datagrams. What goes over
 * the wire is the same without them. The JDK has no public way to set these two socket options.
 */
final class UdpOffload {
    static final String FLAG = formatAddOpens("sun.nio.ch", UdpOffload.class.getModule());

    private static final System.Logger LOG = System.getLogger(UdpOffload.class.getName());
    private static final int SOL_UDP = 17;
    private static final int UDP_SEGMENT = 103;
    private static final int UDP_GRO = 104;
    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private UdpOffload() {}

    static String formatAddOpens(String jdkPackage, Module user) {
        return "--add-opens java.base/" + jdkPackage + "=" + (user.isNamed() ? user.getName() : "ALL-UNNAMED");
    }

    /**
     * Makes the kernel split each write into datagrams of {@code size} bytes; 0 disables it. Returns whether it is set.
     */
    static boolean setSegmentSize(DatagramChannel channel, int size) {
        return setUdpOption(channel, UDP_SEGMENT, size);
    }

    /** Lets a read return several datagrams of one sender, back to back. */
    static void enableReceiveOffload(DatagramChannel channel) {
        setUdpOption(channel, UDP_GRO, 1);
    }

    private static boolean setUdpOption(DatagramChannel channel, int option, int value) {
        if (!System.getProperty("os.name").equals("Linux")) {
            return false;
        }
        try {
            Method descriptor = Class.forName("sun.nio.ch.SelChImpl").getMethod("getFD");
            Method setOption = Class.forName("sun.nio.ch.Net")
                    .getDeclaredMethod(
                            "setIntOption0",
                            FileDescriptor.class,
                            boolean.class,
                            int.class,
                            int.class,
                            int.class,
                            boolean.class);
            if (setOption.trySetAccessible()) {
                setOption.invoke(null, descriptor.invoke(channel), false, SOL_UDP, option, value, false);
                return true;
            }
            if (!WARNED.getAndSet(true)) {
                LOG.log(
                        System.Logger.Level.WARNING,
                        "The aeron transport makes a system call for every datagram. For full speed, add the JVM flag "
                                + FLAG);
            }
        } catch (ReflectiveOperationException e) {
            LOG.log(System.Logger.Level.DEBUG, "This kernel or JDK has no UDP offload", e);
        }
        return false;
    }
}
