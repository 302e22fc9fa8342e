# Tests every push. A tag such as v0.3.0 also gets a release, with an archive for each platform.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt && rustup default 1.95
      - if: runner.os == 'Linux'
        run: make test lint
      - if: runner.os == 'macOS'
        run: brew install ffmpeg && cargo test --locked
      - if: runner.os == 'Windows'
        run: choco install ffmpeg --yes --no-progress && cargo test --locked

  archive:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A program needs the glibc that it was built with, so these are built in an older Debian.
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, container: "rust:1.95-bookworm" }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, container: "rust:1.95-bookworm" }
          - { os: macos-15, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
          - { os: windows-2025, target: aarch64-pc-windows-msvc }
    if: github.event_name == 'push'
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" && rustup default 1.95
      - if: runner.os == 'Linux'
        run: scripts/setup run
      - run: cargo install --locked --features cli cargo-about@0.9.3
      - run: scripts/archive "$TARGET"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: target/archives/vecmorph-*.tar.gz
          if-no-files-found: error

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, archive]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
