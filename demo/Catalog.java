import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.concurrent.ExecutionException;

/** Fills its heap: pages are cached by their whole URL, which has a visitor's id in it, and the cache has no bound. */
public class Catalog {
    static final class Page {
        final String url;
        final String product;
        final byte[] html = new byte[20_000];

        Page(String url) {
            this.url = url;
            product = pathOf(url).substring("/products/".length());
        }
    }

    static final Cache<String, Page> PAGES = CacheBuilder.newBuilder().build();

    static String pathOf(String url) {
        return url.substring(0, url.indexOf('?'));
    }

    static Page serve(String url) throws ExecutionException {
        return PAGES.get(url, () -> new Page(url));
    }

    public static void main(String[] args) throws Exception {
        String[] products = {"kettle", "kettle", "kettle", "toaster", "toaster", "blender"};
        // The visitors leave just before the heap is full, so that there is time to look.
        for (int visitor = 1; visitor <= 2820; visitor++)
            serve("/products/" + products[visitor % products.length] + "?visitor=" + visitor);
        System.gc();
        Runtime runtime = Runtime.getRuntime();
        System.out.printf("heap after a collection: %d MiB of %d MiB%n",
            (runtime.totalMemory() - runtime.freeMemory()) >> 20, runtime.maxMemory() >> 20);
        Thread.currentThread().join();
    }
}
