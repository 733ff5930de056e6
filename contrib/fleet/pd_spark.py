"""Adds up many recordings on Apache Spark, by piping each through pd-hist.

    spark-submit pd_spark.py --sort comm,stack -o totals.pd 'hdfs:///profiles/*/*.data'

The totals are a line stream, which every pd command reads. pd-hist must be on the
executors' PATH. A recording that is damaged is named, whatever can be read of it is
counted, and the exit status is 3. Warnings, as of samples left without a name, are passed on.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pyspark import SparkConf, SparkContext

COMPLETE, FAILED, BAD_USAGE, PARTIAL = range(4)


class Totals(NamedTuple):
    stream: bytes
    faults: list[str]
    warnings: list[str]


def pd_hist(keys: str, stream: bytes) -> "subprocess.CompletedProcess[bytes]":
    command = ["pd-hist", "--format", "lines", "--sort", keys]
    return subprocess.run(command, input=stream, capture_output=True, check=False)


def complaint(result: "subprocess.CompletedProcess[bytes]") -> str:
    said = result.stderr.decode(errors="replace").replace("pd-hist: standard input: ", "")
    return "; ".join(said.splitlines()) or f"pd-hist ended with status {result.returncode}"


def count(keys: str, recording: tuple[str, bytes]) -> Totals:
    path, contents = recording
    result = pd_hist(keys, contents)
    if result.returncode == BAD_USAGE:
        raise ValueError(complaint(result))
    said = [f"{path}: {complaint(result)}"]
    if result.returncode == COMPLETE:
        return Totals(result.stdout, [], said if result.stderr else [])
    salvaged = result.stdout if result.returncode == PARTIAL else b""
    return Totals(salvaged, said, [])


def merge(keys: str, parts: Iterable[Totals]) -> Totals:
    parts = list(parts)
    faults = [fault for part in parts for fault in part.faults]
    warnings = [warning for part in parts for warning in part.warnings]
    streams = b"".join(part.stream for part in parts)
    if not streams:
        return Totals(b"", faults, warnings)
    result = pd_hist(keys, streams)
    # The totals of a cut recording have no end mark, so every merge of them is partial too.
    if result.returncode not in ((COMPLETE, PARTIAL) if faults else (COMPLETE,)):
        raise RuntimeError(complaint(result))
    return Totals(result.stdout, faults, warnings)


def add_up(spark: SparkContext, keys: str, patterns: list[str]) -> Totals:
    recordings = spark.binaryFiles(",".join(patterns), spark.defaultParallelism)
    totals: Totals = (
        recordings.map(partial(count, keys))
        .mapPartitions(lambda parts: [merge(keys, parts)])
        .treeReduce(lambda left, right: merge(keys, [left, right]))
    )
    return totals


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("-s", "--sort", default="comm,dso,symbol", help="pd-hist's sort keys")
    # Not standard output, into which spark-submit mixes the job's standard error.
    parser.add_argument("-o", "--output", type=Path, required=True, help="where the totals go")
    parser.add_argument("patterns", nargs="+", metavar="PATH", help="a recording, or a glob")
    options = parser.parse_args()

    with SparkContext(conf=SparkConf().setAppName("pd")) as spark:
        totals = add_up(spark, options.sort, options.patterns)
    for message in sorted(totals.warnings) + sorted(totals.faults):
        print(f"pd_spark: {message}", file=sys.stderr)
    if not totals.stream:
        return FAILED
    options.output.write_bytes(totals.stream)
    return PARTIAL if totals.faults else COMPLETE


if __name__ == "__main__":
    sys.exit(main())
