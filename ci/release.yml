# For cfdb's own repository: copy to .github/workflows/release.yml.
# A tag such as v0.1.0 builds and tries the packages on each platform, and attaches them to a draft release.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The image's C library decides how old a Linux the packages run on.
        include:
          - { runner: ubuntu-24.04, image: "rust:1.95-bookworm" }
          - { runner: ubuntu-24.04-arm, image: "rust:1.95-bookworm" }
          - { runner: macos-15-intel, image: "" }
          - { runner: macos-26, image: "" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.image }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - if: runner.os == 'Linux'
        run: apt-get update && apt-get install --yes --no-install-recommends npm patchelf python3-venv
      - if: runner.os == 'macOS'
        run: brew install openssl@3 && rustup default 1.95
      - run: cargo xtask dist
      - run: ci/test-packages.sh dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/*
  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          # The action looks for an archive under the tag of its version.
          test -e "cfdb-${GITHUB_REF_NAME#v}-linux-x86_64.tar.gz"
          sha256sum cfdb-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes cfdb-* SHA256SUMS
