# A sweep in four shards on GitHub Actions. Riffle's sources are in riffle/, and your specs in specs/.
# The job to require for a pull request is `merge`: a green shard is not a verdict.
# RIFFLE_IMAGE names a Debian or Ubuntu image with GCC 16 and CMake 4.4.
on: [push, pull_request]
jobs:
  shard:
    runs-on: ubuntu-latest
    container: ${{ vars.RIFFLE_IMAGE }}
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
      - run: >
          riffle/scripts/riffle check specs --timeout 1800
          --shard ${{ matrix.shard }}/${{ strategy.job-total }} --json shards/${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shards
          overwrite: true
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: ${{ vars.RIFFLE_IMAGE }}
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - run: riffle/scripts/riffle merge shards/*.json --github --strict
