import com.amazonaws.auth.AWSStaticCredentialsProvider;
import com.amazonaws.auth.BasicAWSCredentials;
import com.amazonaws.client.builder.AwsClientBuilder.EndpointConfiguration;
import com.amazonaws.metrics.AwsSdkMetrics;
import com.amazonaws.monitoring.CsmConfiguration;
import com.amazonaws.monitoring.StaticCsmConfigurationProvider;
import com.amazonaws.services.dynamodbv2.AmazonDynamoDBClientBuilder;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.Callable;

/** Builds a client for a loopback port of its own, and sends nothing. */
public class UseAws implements Callable<Object>, AutoCloseable {
  @Override
  public Object call() throws Exception {
    try (ServerSocket own = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      int port = own.getLocalPort();
      AmazonDynamoDBClientBuilder.standard()
          .withCredentials(new AWSStaticCredentialsProvider(new BasicAWSCredentials("no", "no")))
          .withEndpointConfiguration(
              new EndpointConfiguration("http://127.0.0.1:" + port, "us-east-1"))
          .withClientSideMonitoringConfigurationProvider(
              new StaticCsmConfigurationProvider(new CsmConfiguration(false, port, "")))
          .build()
          .shutdown();
    }
    return null;
  }

  @Override
  public void close() {
    if ("yes".equals(System.getenv("CLEANS_UP"))) {
      AwsSdkMetrics.unregisterMetricAdminMBean();
    }
  }
}
