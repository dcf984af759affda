# Builds the library for every platform and packs them into one zip. A tag drafts a release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  library:
    strategy:
      matrix:
        # The oldest Ubuntu on offer, since a library needs the glibc that it was built on.
        os: [ubuntu-22.04, ubuntu-22.04-arm, windows-latest, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.os }}
    env:
      # Players then need no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update
      - run: cargo test
      - run: cargo xtask build
      - name: Check the glibc floor that docs/development.md states
        if: runner.os == 'Linux'
        run: |
          needed=$(objdump -T godot-project/addons/shamble/bin/*.so | grep -o 'GLIBC_[0-9.]*')
          test "$(printf '%s\nGLIBC_2.34\n' "$needed" | sort -V | tail -n 1)" = GLIBC_2.34
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.os }}
          path: godot-project/addons/shamble/bin/
          if-no-files-found: error

  package:
    needs: library
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: library-*
          merge-multiple: true
          path: godot-project/addons/shamble/bin/
      - run: rustup update stable --no-self-update
      - run: cargo xtask package
      - uses: actions/upload-artifact@v4
        with:
          name: shamble
          path: target/package/*.zip
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes target/package/*.zip
        env:
          GH_TOKEN: ${{ github.token }}
