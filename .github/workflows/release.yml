# Builds the packages for a tag such as v0.2.0, and publishes them as that tag's release.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12 # A .deb runs only on systems as new as the one that built it.
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates bzip2
      - uses: actions/checkout@v7
      - name: Check that the tag is the program's version
        run: grep -F "project(leakloop VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: ./dev test x86_64 && ./dev package
      - run: ./dev test aarch64 && ./dev package aarch64
      - uses: actions/upload-artifact@v7
        with:
          name: packages
          path: |
            build/release/*.deb
            build/release/*.tar.gz
            build/release/*.jar
            build/release/*.pom
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: packages
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.deb *.tar.gz *.jar *.pom >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --generate-notes -- *.deb *.tar.gz *.jar *.pom SHA256SUMS
