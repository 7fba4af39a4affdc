import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Service MIB SECONDS: a pool of threads that answers requests from a cache, which fills in that time. */
public class Service {
    static final int THREADS = 200, ENTRY_BYTES = 16384;

    public static void main(String[] arguments) throws InterruptedException {
        int entries = Integer.parseInt(arguments[0]) * ((1 << 20) / ENTRY_BYTES);
        long warmUpMillis = Long.parseLong(arguments[1]) * 1000, began = System.currentTimeMillis();
        var cache = new ConcurrentHashMap<Integer, byte[]>();
        for (int i = 0; i < THREADS; i++) {
            new Thread(() -> {
                while (true) {
                    double known = Math.min(1, (System.currentTimeMillis() - began + 1.0) / warmUpMillis);
                    for (int request = 0; request < 20; request++) {
                        int key = ThreadLocalRandom.current().nextInt((int) (known * entries) + 1);
                        cache.computeIfAbsent(key, unused -> new byte[ENTRY_BYTES]).clone();
                    }
                    java.util.concurrent.locks.LockSupport.parkNanos(200_000_000);
                }
            }).start();
            Thread.sleep(warmUpMillis / THREADS / 2);
        }
    }
}
