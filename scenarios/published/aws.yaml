# The AWS SDK registers an MBean with its first client. The second cell unregisters it.
# Reported in aws/aws-sdk-java 1994.
matrix:
  CLEANS_UP: ["no", "yes"]
target:
  reload:
    jars: com.amazonaws:aws-java-sdk-dynamodb:1.11.550
    driver: drivers/UseAws.java
  jvm_args: -Dcom.amazonaws.sdk.disableEc2Metadata=true
