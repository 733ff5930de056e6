#include "format/perfdata/attr_name.h"

#include <inttypes.h>
#include <linux/hw_breakpoint.h>

typedef char word[24];

static bool put_listed(struct pd_buf *out, const word *words, size_t count, uint64_t index)
{
	if (index < count)
		pd_put_string(out, words[index]);
	return index < count;
}

static bool put_cache_name(struct pd_buf *out, uint32_t config)
{
	static const word caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
				       "iTLB",      "branch",    "node" };
	static const word accesses[] = { "-loads", "-stores", "-prefetches" };
	static const word misses[] = { "-load-misses", "-store-misses", "-prefetch-misses" };
	uint8_t cache = config, operation = config >> 8, result = config >> 16;

	return operation < PD_COUNT(accesses) && result <= PERF_COUNT_HW_CACHE_RESULT_MISS &&
	       put_listed(out, caches, PD_COUNT(caches), cache) &&
	       put_listed(out, result ? misses : accesses, PD_COUNT(accesses), operation);
}

static bool put_base_name(struct pd_buf *out, const struct perf_event_attr *attr)
{
	static const word hardware[] = { "cycles",
					 "instructions",
					 "cache-references",
					 "cache-misses",
					 "branches",
					 "branch-misses",
					 "bus-cycles",
					 "stalled-cycles-frontend",
					 "stalled-cycles-backend",
					 "ref-cycles" };
	static const word software[] = {
		"cpu-clock",        "task-clock",   "page-faults",  "context-switches",
		"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"
	};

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
	if (put_base_name(out, attr))
		put_modifiers(out, attr);
	else if (attr->type == PERF_TYPE_TRACEPOINT)
		pd_putf(out, "unknown tracepoint %" PRIu64, (uint64_t)attr->config);
	else if (attr->type < PERF_TYPE_MAX)
		pd_putf(out, "unknown event %" PRIu32 ":0x%" PRIx64, attr->type,
			(uint64_t)attr->config);
	else
		pd_putf(out, "unknown attr type: %" PRIu32, attr->type);
}
