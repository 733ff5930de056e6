#include "record/generic.h"

/* Each row holds the spellings of one number, the usual one first. */
typedef char spellings[56];

static const spellings hardware[] = {
	"cycles|cpu-cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches|branch-instructions",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend|idle-cycles-frontend",
	"stalled-cycles-backend|idle-cycles-backend",
	"ref-cycles",
};

static const spellings software[] = {
	"cpu-clock",
	"task-clock",
	"page-faults|faults",
	"context-switches|cs",
	"cpu-migrations|migrations",
	"minor-faults",
	"major-faults",
	"alignment-faults",
	"emulation-faults",
	"dummy",
	"bpf-output",
	"cgroup-switches",
};

static const spellings caches[] = {
	"L1-dcache|l1-d|l1d|L1-data",
	"L1-icache|l1-i|l1i|L1-instruction",
	"LLC|L2",
	"dTLB|d-tlb|Data-TLB",
	"iTLB|i-tlb|Instruction-TLB",
	"branch|bpu|btb|bpc",
	"node",
};

/* By operation, then result. */
static const spellings accesses[] = {
	"loads|load|read|load-refs|refs|access", "load-misses|load-miss|read-misses|misses|miss",
	"stores|store|write|store-refs",         "store-misses|store-miss|write-misses",
	"prefetches|prefetch|prefetch-refs",     "prefetch-misses|prefetch-miss",
};

static int find_row(const spellings *rows, size_t count, struct pd_text name)
{
	for (size_t row = 0; row < count; row++)
		for (struct pd_text rest = pd_text_of(rows[row]), spelling;
		     pd_text_split(&rest, '|', &spelling);)
			if (pd_text_equal(spelling, name))
				return (int)row;
	return -1;
}

static int find_cache_event(struct pd_text name)
{
	for (size_t dash = 0; dash < PD_MIN(name.length, sizeof(spellings)); dash++) {
		if (name.bytes[dash] != '-')
			continue;
		int cache =
			find_row(caches, PD_COUNT(caches), (struct pd_text){ name.bytes, dash });
		int access = find_row(accesses, PD_COUNT(accesses), pd_text_after(name, dash + 1));

		if (cache >= 0 && access >= 0)
			return cache | access / 2 << 8 | access % 2 << 16;
	}
	return -1;
}

static bool found(struct perf_event_attr *attr, uint32_t type, int config)
{
	if (config < 0)
		return false;
	attr->type = type;
	attr->config = config;
	return true;
}

bool pd_generic_event_named(struct pd_text name, struct perf_event_attr *attr)
{
	uint64_t raw;

	if (pd_text_starts(name, PD_TEXT("r")) && pd_parse_hex(pd_text_after(name, 1), &raw)) {
		attr->type = PERF_TYPE_RAW;
		attr->config = raw;
		return true;
	}
	return found(attr, PERF_TYPE_HARDWARE, find_row(hardware, PD_COUNT(hardware), name)) ||
	       found(attr, PERF_TYPE_SOFTWARE, find_row(software, PD_COUNT(software), name)) ||
	       found(attr, PERF_TYPE_HW_CACHE, find_cache_event(name));
}

static bool put_usual(struct pd_buf *name, const char *row)
{
	pd_put(name, row, strcspn(row, "|"));
	return true;
}

bool pd_put_generic_event(struct pd_buf *name, size_t index)
{
	if (index < PD_COUNT(hardware))
		return put_usual(name, hardware[index]);
	index -= PD_COUNT(hardware);
	if (index < PD_COUNT(software))
		return put_usual(name, software[index]);
	index -= PD_COUNT(software);
	if (index >= PD_COUNT(caches) * PD_COUNT(accesses))
		return false;
	put_usual(name, caches[index / PD_COUNT(accesses)]);
	pd_put_char(name, '-');
	return put_usual(name, accesses[index % PD_COUNT(accesses)]);
}
