# An image with leakloop, a JDK and Maven. docs/containers.md shows its use.
FROM debian:12-slim AS build
WORKDIR /source
COPY . .
# The slim image lacks the folder for man pages, without which Debian's JDK does not install.
RUN mkdir -p /usr/share/man/man1 && ./dev install /opt/leakloop

FROM debian:12-slim
RUN mkdir -p /usr/share/man/man1 \
    && apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl default-jdk-headless maven \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/leakloop /usr/local
WORKDIR /work
ENTRYPOINT ["leakloop"]
