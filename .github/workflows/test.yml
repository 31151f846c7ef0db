name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      # Ubuntu keeps unprivileged programs from making the namespaces that bubblewrap needs.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make test
