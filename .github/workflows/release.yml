name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  raspberry-pi:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add aarch64-unknown-linux-gnu arm-unknown-linux-gnueabihf
      - run: scripts/build-pi
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md target/pi/*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
