"""Adds up many recordings on Apache Spark, by piping each through pd-hist.

    spark-submit pd_spark.py --sort comm,stack -o totals.pd 'hdfs:///profiles/*/*.data'

The totals are a line stream, which every pd command reads. pd-hist must be on the
executors' PATH. A recording that is damaged is named, whatever can be read of it is
counted, and the exit status is 3. Warnings, as of samples left without a name, are passed on.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pyspark import SparkConf, SparkContext

COMPLETE, FAILED, BAD_USAGE, PARTIAL = range(4)
ABSENT = "--sort: no sample has the field "


class Totals(NamedTuple):
    stream: bytes
    faults: list[str]
    warnings: list[str]
    absent: list[str]  # of keys that no sample so far has, though others may


class Outcome(NamedTuple):
    stream: bytes
    status: int
    complaint: str
    absent: list[str]


def pd_hist(options: list[str], stream: bytes, name: str = "totals") -> Outcome:
    """Reads the stream as a file of that name, which so becomes its field `input`."""
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, name)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to("/dev/stdin")
        command = ["pd-hist", "--format", "lines", *options, name]
        result = subprocess.run(command, input=stream, cwd=folder, capture_output=True, check=False)
    lines = result.stderr.decode(errors="replace").splitlines()
    said = [line.removeprefix("pd-hist: ").removeprefix(f"{name}: ") for line in lines]
    absent = [line for line in said if line.startswith(ABSENT)]
    complaint = "; ".join(line for line in said if line not in absent)
    status = result.returncode
    if absent and status == PARTIAL:
        if not complaint:
            status = COMPLETE
        elif "-q" not in options:  # the rest may be mere warnings
            status = pd_hist([*options, "-q"], stream, name).status
    if status != COMPLETE and not complaint:
        complaint = f"pd-hist ended with status {status}"
    return Outcome(result.stdout, status, complaint, absent)


def count(options: list[str], recording: tuple[str, bytes]) -> Totals:
    uri, contents = recording
    result = pd_hist(options, contents, uri)
    if result.status == BAD_USAGE:
        raise ValueError(result.complaint)
    said = [f"{uri}: {result.complaint}"] if result.complaint else []
    if result.status == COMPLETE:
        return Totals(result.stream, [], said, [])
    return Totals(result.stream if result.status == PARTIAL else b"", said, [], [])


def merge(options: list[str], parts: Iterable[Totals]) -> Totals:
    parts = list(parts)
    faults = [fault for part in parts for fault in part.faults]
    warnings = [warning for part in parts for warning in part.warnings]
    streams = b"".join(part.stream for part in parts)
    if not streams:
        return Totals(b"", faults, warnings, [])
    result = pd_hist(options, streams)
    # The totals of a cut recording have no end mark, so every merge of them is partial too.
    if result.status not in ((COMPLETE, PARTIAL) if faults else (COMPLETE,)):
        raise RuntimeError(result.complaint)
    return Totals(result.stream, faults, warnings, result.absent)


def add_up(spark: SparkContext, options: list[str], patterns: list[str]) -> Totals:
    recordings = spark.binaryFiles(",".join(patterns), spark.defaultParallelism)
    totals: Totals = (
        recordings.map(partial(count, options))
        .mapPartitions(lambda parts: [merge(options, parts)])
        .treeReduce(lambda left, right: merge(options, [left, right]))
    )
    return totals


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("-s", "--sort", default="comm,dso,symbol", help="pd-hist's sort keys")
    parser.add_argument("--time-quantum", metavar="TIME", help="the step of date or time")
    # Not standard output, into which spark-submit mixes the job's standard error.
    parser.add_argument("-o", "--output", type=Path, required=True, help="where the totals go")
    parser.add_argument("patterns", nargs="+", metavar="PATH", help="a recording, or a glob")
    options = parser.parse_args()
    hist_options = ["--sort", options.sort]
    if options.time_quantum:
        hist_options += ["--time-quantum", options.time_quantum]

    with SparkContext(conf=SparkConf().setAppName("pd")) as spark:
        totals = add_up(spark, hist_options, options.patterns)
    for message in sorted(totals.warnings) + sorted(totals.faults) + totals.absent:
        print(f"pd_spark: {message}", file=sys.stderr)
    if not totals.stream:
        return FAILED
    options.output.write_bytes(totals.stream)
    return PARTIAL if totals.faults or totals.absent else COMPLETE


if __name__ == "__main__":
    sys.exit(main())
