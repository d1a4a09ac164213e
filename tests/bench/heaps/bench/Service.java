package bench;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** A shop whose audit keeps every request, and which dumps itself: CUSTOMERS FILE... */
public final class Service {
  private static final int ORDERS_OF_A_CUSTOMER = 3;
  private static final int CUSTOMERS_FOR_A_PRODUCT = 4;
  private static final int CUSTOMERS_FOR_A_PAGE = 10;
  private static final int CUSTOMERS_FOR_A_REQUEST = 4;
  private static final Random random = new Random(1);

  private static Service running;

  private final List<Product> catalog = new ArrayList<>();
  private final Map<String, Product> productsByName = new TreeMap<>();
  private final Map<Integer, Customer> customers = new ConcurrentHashMap<>();
  private final Map<String, byte[]> pages;
  private final Audit audit = new Audit();

  private record Product(
      String name, String description, BigDecimal price, Map<String, String> attributes) {}

  private record Line(Product product, int quantity) {}

  private record Order(UUID id, Instant time, List<Line> lines) {}

  private record Customer(String name, String notes, List<Order> orders) {}

  private record Visit(Customer customer, String path, Instant time) {}

  private static final class Audit {
    private final Map<UUID, Visit> visits = new ConcurrentHashMap<>();

    void record(Customer customer, String path) {
      visits.put(newId(), new Visit(customer, path, Instant.now()));
    }
  }

  private Service(int count) {
    int mostPages = count / CUSTOMERS_FOR_A_PAGE;
    pages =
        new LinkedHashMap<>(16, 0.75f, true) {
          @Override
          protected boolean removeEldestEntry(Map.Entry<String, byte[]> eldest) {
            return size() > mostPages;
          }
        };
    for (int number = 0; number < count / CUSTOMERS_FOR_A_PRODUCT; number++) {
      Product product = newProduct(number);
      catalog.add(product);
      productsByName.put(product.name(), product);
    }
    for (int number = 0; number < count; number++) {
      customers.put(number, newCustomer(number));
    }
  }

  /** Serves the same number of requests before each dump; or with no file, until it dies. */
  public static void main(String[] arguments) throws Exception {
    int count = Integer.parseInt(arguments[0]);
    running = new Service(count);
    while (arguments.length == 1) {
      running.audit.record(running.customers.get(0), newText(200));
    }
    for (String file : List.of(arguments).subList(1, arguments.length)) {
      for (int request = 0; request < count / CUSTOMERS_FOR_A_REQUEST; request++) {
        running.serve();
      }
      Heaps.dump(file);
    }
  }

  // Orders and pages are replaced, so the dumps differ in far more than the leak.
  private void serve() {
    int number = random.nextInt(customers.size());
    Customer customer = customers.get(number);
    customer.orders().remove(0);
    customer.orders().add(newOrder());
    String path = "/customers/" + number + "/orders";
    pages.put(path, new byte[random.nextInt(12_000)]);
    audit.record(customer, path);
  }

  private static Product newProduct(int number) {
    Map<String, String> attributes = new HashMap<>();
    for (String key : List.of("origin", "grade", "harvest")) {
      attributes.put(key, key + " " + random.nextInt(1000));
    }
    BigDecimal price = BigDecimal.valueOf(random.nextInt(10_000), 2);
    return new Product("tea " + number, newText(4000), price, attributes);
  }

  private Customer newCustomer(int number) {
    List<Order> orders = new ArrayList<>();
    while (orders.size() < ORDERS_OF_A_CUSTOMER) {
      orders.add(newOrder());
    }
    return new Customer("customer " + number, newText(1000), orders);
  }

  private Order newOrder() {
    List<Line> lines = new ArrayList<>();
    for (int left = 1 + random.nextInt(4); left > 0; left--) {
      lines.add(new Line(catalog.get(random.nextInt(catalog.size())), 1 + random.nextInt(5)));
    }
    return new Order(newId(), Instant.now(), lines);
  }

  private static String newText(int mostLetters) {
    return "x".repeat(random.nextInt(mostLetters));
  }

  private static UUID newId() {
    return new UUID(random.nextLong(), random.nextLong());
  }
}
