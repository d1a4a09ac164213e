import software.amazon.awssdk.http.apache.ApacheHttpClient;

/** Drops a client without closing it. It connects to nothing. */
public class Reaper implements Runnable {
  @Override
  public void run() {
    ApacheHttpClient.create();
  }
}
