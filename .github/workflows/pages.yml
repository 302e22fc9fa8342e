# Tests the web package and site, and publishes the site to GitHub Pages.
name: Pages

on:
  push:
    branches: [main]

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: make web-test
      - uses: actions/upload-pages-artifact@v4
        with:
          path: target/site

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
