"""An Ethernet switch that delays each frame, for kernels without netem.

Arguments: the delay in milliseconds, then the tap devices. Prints a line when ready, and exits at end of input.
"""
import collections, fcntl, os, select, struct, sys, time

TUNSETIFF, TUNSETOFFLOAD = 0x400454CA, 0x400454D0
TAP_NO_PI_VNET_HDR, CSUM_TSO4 = 0x5002, 0x3
HEADER = 10  # With it, a frame carries up to 64 KiB of segments, which is what makes this cheap.


def attach(name):
    tap = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH22x", name.encode(), TAP_NO_PI_VNET_HDR))
    fcntl.ioctl(tap, TUNSETOFFLOAD, CSUM_TSO4)
    return tap


delay = float(sys.argv[1]) / 1000
taps = [attach(name) for name in sys.argv[2:]]
tap_by_mac, queue = {}, collections.deque()
print("ready", flush=True)
while True:
    for source in select.select([0] + taps, [], [], max(0, queue[0][0] - time.monotonic()) if queue else None)[0]:
        if source == 0:
            sys.exit()
        frame = os.read(source, 1 << 17)
        tap_by_mac[frame[HEADER + 6 : HEADER + 12]] = source
        queue.append((time.monotonic() + delay, source, frame))
    while queue and queue[0][0] <= time.monotonic():
        _, source, frame = queue.popleft()
        known = tap_by_mac.get(frame[HEADER : HEADER + 6])
        for tap in [known] if known else [tap for tap in taps if tap != source]:
            os.write(tap, frame)
