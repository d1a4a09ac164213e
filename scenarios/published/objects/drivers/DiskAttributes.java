import io.netty.handler.codec.http.multipart.DiskAttribute;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Keeps a field of a form in a temporary file, and deletes it as a server does after a request. */
public class DiskAttributes implements Runnable {
  @Override
  public void run() {
    try {
      DiskAttribute field = new DiskAttribute("drink");
      field.setValue("tea");
      field.release();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
