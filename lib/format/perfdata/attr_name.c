#include "format/perfdata/attr_name.h"

#include <inttypes.h>
#include <linux/hw_breakpoint.h>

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

static int cache_config(int cache, int access)
{
	return cache | access / 2 << 8 | access % 2 << 16;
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
			return cache_config(cache, access);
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

bool pd_generic_event_at(size_t index, struct perf_event_attr *attr)
{
	if (index < PD_COUNT(hardware))
		return found(attr, PERF_TYPE_HARDWARE, (int)index);
	index -= PD_COUNT(hardware);
	if (index < PD_COUNT(software))
		return found(attr, PERF_TYPE_SOFTWARE, (int)index);
	index -= PD_COUNT(software);
	return index < PD_COUNT(caches) * PD_COUNT(accesses) &&
	       found(attr, PERF_TYPE_HW_CACHE,
		     cache_config((int)(index / PD_COUNT(accesses)),
				  (int)(index % PD_COUNT(accesses))));
}

static bool put_listed(struct pd_buf *out, const spellings *rows, size_t count, uint64_t row)
{
	if (row < count)
		pd_put(out, rows[row], strcspn(rows[row], "|"));
	return row < count;
}

static bool put_cache_name(struct pd_buf *out, uint32_t config)
{
	uint8_t cache = config, operation = config >> 8, result = config >> 16;

	if (operation >= PD_COUNT(accesses) / 2 || result > PERF_COUNT_HW_CACHE_RESULT_MISS ||
	    !put_listed(out, caches, PD_COUNT(caches), cache))
		return false;
	pd_put_char(out, '-');
	return put_listed(out, accesses, PD_COUNT(accesses), 2 * operation + result);
}

bool pd_put_bare_event_name(struct pd_buf *out, const struct perf_event_attr *attr)
{
	switch (attr->type) {
	case PERF_TYPE_HARDWARE: /* the upper half of the config picks a PMU */
		return put_listed(out, hardware, PD_COUNT(hardware), (uint32_t)attr->config);
	case PERF_TYPE_SOFTWARE:
		return put_listed(out, software, PD_COUNT(software), attr->config);
	case PERF_TYPE_HW_CACHE:
		return put_cache_name(out, attr->config);
	case PERF_TYPE_RAW:
		pd_putf(out, "raw 0x%" PRIx64, (uint64_t)attr->config);
		return true;
	case PERF_TYPE_BREAKPOINT:
		pd_putf(out, "mem:0x%" PRIx64 ":%s%s%s", (uint64_t)attr->bp_addr,
			attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
			attr->bp_type & HW_BREAKPOINT_W ? "w" : "",
			attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
		return true;
	default:
		return false;
	}
}

static void put_modifiers(struct pd_buf *out, const struct perf_event_attr *attr)
{
	bool has_levels = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
	bool has_machines =
		attr->exclude_host || attr->exclude_guest == (has_levels || attr->precise_ip);

	pd_put_char(out, ':');
	pd_put_repeated(out, 'k', has_levels && !attr->exclude_kernel);
	pd_put_repeated(out, 'u', has_levels && !attr->exclude_user);
	pd_put_repeated(out, 'h', has_levels && !attr->exclude_hv);
	pd_put_repeated(out, 'p', attr->precise_ip);
	pd_put_repeated(out, 'H', has_machines && !attr->exclude_host);
	pd_put_repeated(out, 'G', has_machines && !attr->exclude_guest);
	out->length -= out->bytes[out->length - 1] == ':';
}

void pd_put_event_name(struct pd_buf *out, const struct perf_event_attr *attr)
{
	if (pd_put_bare_event_name(out, attr))
		put_modifiers(out, attr);
	else if (attr->type == PERF_TYPE_TRACEPOINT)
		pd_putf(out, "unknown tracepoint %" PRIu64, (uint64_t)attr->config);
	else if (attr->type < PERF_TYPE_MAX)
		pd_putf(out, "unknown event %" PRIu32 ":0x%" PRIx64, attr->type,
			(uint64_t)attr->config);
	else
		pd_putf(out, "unknown attr type: %" PRIu32, attr->type);
}
