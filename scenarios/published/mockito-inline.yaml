# Mockito's inline mocks add a class file transformer to the JVM, and fill some ThreadLocals. The
# second cell undoes that by reflection, since Mockito has no call for it.
# Reported in mockito/mockito 2503.
matrix:
  CLEANS_UP: ["no", "yes"]
target:
  reload:
    jars: org.mockito:mockito-core:5.14.2
    driver: drivers/UseMockito.java
  jvm_args: -Djdk.attach.allowAttachSelf=true
