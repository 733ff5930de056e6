/* The recorder's parsers: events and their sysfs files, option values, and the lines of /proc. */
#include "fuzz.h"

#include "record/attrs.h"
#include "record/options.h"
#include "record/tracefs.h"

#include <fcntl.h>

/* record.seeds builds these beside the seeds. */
#define SYSFS "sys"
#define TRACEFS "tracing"

static void rewrite(const char *path, struct pd_text text)
{
	PD_AUTO_CLOSE int fd = open(path, O_WRONLY | O_TRUNC);

	if (fd < 0 || !pd_write_all(fd, text.bytes, text.length))
		abort();
}

/* Lines: the events, then what a PMU's format file holds, then one of its named events. */
static void parse_events(struct pd_text lines)
{
	struct pd_recorder_options options = { .events.sources = { SYSFS, TRACEFS } };
	struct pd_text events = PD_TEXT(""), format = events;
	struct pd_diag diag = { 0 };
	PD_LOCAL(pd_buf) tracing_data = { 0 };

	pd_text_split(&lines, '\n', &events);
	pd_text_split(&lines, '\n', &format);
	rewrite(SYSFS "/bus/event_source/devices/cpu/format/odd", format);
	rewrite(SYSFS "/bus/event_source/devices/cpu/events/named", lines);
	if (pd_event_specs_parse(&options.events, events, &diag) &&
	    pd_complete_attrs(&options, &diag)) {
		pd_event_specs_filter(&options.events, "pid == 1");
		pd_put_tracing_data(&tracing_data, &options.events, &diag);
	} else if (!diag.failed) {
		abort(); /* a refusal must come with its reason */
	}
	pd_recorder_options_release(&options);
}

static void parse_values(struct pd_text text)
{
	struct pd_recorder_options options = { 0 };
	struct pd_diag diag = { 0 };

	pd_parse_task_ids(text, &options.pids, &diag);
	pd_parse_cpus(text, &options.cpus);
	pd_parse_clock(text, &options.clock, &diag);
	pd_parse_ring_size(text, &options.ring_size, &diag);
	pd_parse_rotation(text, &options.rotation, &diag);
	pd_parse_call_graph(text, &options.sampling, &diag);
	pd_recorder_options_release(&options);
}

static void parse_proc(struct pd_text text)
{
	PD_LOCAL(pd_buf) records = { 0 };
	struct pd_mmap_fields map;

	if (pd_parse_maps_line(text, &map) || pd_parse_modules_line(text, &map))
		pd_put_mmap2(&records, &(struct pd_stamp){ 0 }, &map);
	pd_put_text(&records, pd_value_of_key(text, "Tgid"));
	pd_parse_kernel_size(text);
	free(pd_find_mount(text, "cgroup", "perf_event"));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	if (!size)
		return 0;
	struct pd_text text = { (const char *)bytes + 1, size - 1 };

	if (bytes[0] == 'e')
		parse_events(text);
	else if (bytes[0] == 'v')
		parse_values(text);
	else
		parse_proc(text);
	return 0;
}
