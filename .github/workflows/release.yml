# Builds the library for every platform and packs them into one zip. A tag drafts a release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update
      - run: cargo test

  # These need an SDK, which their runners have.
  phone:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: android.arm64 }
          - { os: macos-latest, target: ios.arm64 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update
      - run: cargo xtask build --target ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.target }}
          path: godot-project/addons/shamble/bin/
          if-no-files-found: error

  package:
    needs: [test, phone]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: library-*
          merge-multiple: true
          path: godot-project/addons/shamble/bin/
      - uses: mamba-org/setup-micromamba@v2
      # With a later Rust, check that the web library still loads in Godot.
      - run: rustup default 1.95.0
      - name: Run `package --all`, and check the libraries in its zip
        run: cargo test --package xtask --test platforms libraries
      - uses: actions/upload-artifact@v4
        with:
          name: shamble
          path: target/package/*.zip
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes target/package/*.zip
        env:
          GH_TOKEN: ${{ github.token }}
