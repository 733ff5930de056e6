# The recordings that the fleet suites add up. Load it after common.

# Fills ./spool with twelve hosts' resolved recordings: lines, gzipped lines and perf.data.
fill_spool() {
	mkdir spool
	python3 - <<'PYTHON'
import random

random.seed(1)
FUNCTIONS = [("parse", "/bin/app"), ("emit", "/bin/app"), ("a\\x3bb c", "/lib/x.so"), ("parse", "/lib/x.so")]
for host in range(12):
    with open(f"spool/host{host}.data", "w") as out:
        print("#pd\t1", file=out)
        for time in range(300):
            stack = [("main", "/bin/app")] + random.choices(FUNCTIONS, k=random.randint(0, 3))
            names, paths = zip(*stack)
            ips = [f"{0x1000 * (1 + FUNCTIONS.index(f)) if f in FUNCTIONS else 0x100:x}" for f in stack]
            pid = random.randint(1, 3)
            print("sample", time, 0, pid, pid, random.choice(["cpu-clock", "page-faults"]),
                  random.randint(1, 1 << 45), "u", ips[-1], f"worker {pid}", paths[-1],
                  names[-1].replace("\\x3b", ";"), ";".join(names), ";".join(paths), ";".join(ips),
                  sep="\t", file=out)
        print("#end", file=out)
PYTHON
	gzip spool/host1.data
	mv spool/host1.data.gz spool/host1.data
	pd-resolve -q -b spool/host2.data -o spool/host2.data
}

# report KEYS INPUT...: every row and total, for comparing.
report() {
	pd-hist -q --format tsv -s "$@"
}
