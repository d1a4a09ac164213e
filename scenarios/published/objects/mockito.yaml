# Mockito's weak map keeps mocks that were each other's arguments, unless its user clears it.
# Reported in mockito/mockito 1614.
matrix:
  DRIVER: [Inline, InlineCleared]
target:
  repeat:
    jars: org.mockito:mockito-core:5.14.2
    driver: drivers/${DRIVER}.java
