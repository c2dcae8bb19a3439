name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      # Tests that need one of these are skipped without it.
      - run: sudo apt-get update && sudo apt-get install -y zsh fish vim git-lfs fonts-noto-cjk
      - run: npm test
