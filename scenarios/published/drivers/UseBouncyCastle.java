import java.security.Security;
import java.util.concurrent.Callable;
import javax.crypto.Cipher;
import org.bouncycastle.jce.provider.BouncyCastleProvider;

class UseBouncyCastle implements Callable<Void>, AutoCloseable {
  @Override
  public Void call() throws Exception {
    Security.addProvider(new BouncyCastleProvider());
    Cipher.getInstance("AES/GCM/NoPadding", "BC");
    return null;
  }

  @Override
  public void close() throws Exception {
    Security.removeProvider("BC");
  }
}
