# With leakloop checked out at tools/leakloop, as a submodule for instance.
loader-leaks:
  image: debian:12
  variables:
    GIT_SUBMODULE_STRATEGY: normal
  script:
    - tools/leakloop/dev build
    - tools/leakloop/build/release/leakloop run leakloop.yaml --out leakloop-out
  artifacts:
    when: always
    paths: [leakloop-out]
    exclude: # They hold secrets.
      - leakloop-out/**/dumps/**/*
      - leakloop-out/**/daemons/**/*
      - leakloop-out/**/originals/**/*
    reports:
      junit: leakloop-out/junit.xml
      codequality: leakloop-out/code-quality.json
