# A workflow for .github/workflows/. In another repository, `uses: ./` becomes `uses: OWNER/resumelint@REVISION`.
name: resumelint
on: pull_request
permissions:
  contents: read
jobs:
  resumelint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./
        with:
          paths: examples
          fail-on: never
