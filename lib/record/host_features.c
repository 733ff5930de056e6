#include "record/host_features.h"

#include "base/clock.h"

#include <stdio.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

/* Empties `body`. */
static void add(struct pd_container *container, unsigned bit, struct pd_buf *body)
{
	pd_container_add_feature(container, bit, pd_buf_text(body));
	body->length = 0;
}

static void add_text(struct pd_container *container, unsigned bit, struct pd_text text)
{
	PD_LOCAL(pd_buf) body = { 0 };

	pd_put_feature_string(&body, text);
	if (text.length)
		add(container, bit, &body);
}

/* Only the start is read: the whole is slow to make on a machine with many CPUs. */
static void add_cpu_description(struct pd_container *container)
{
	FILE *cpuinfo = fopen("/proc/cpuinfo", "re");
	char start[512];

	if (!cpuinfo)
		return;
	struct pd_text lines = { start, fread(start, 1, sizeof(start), cpuinfo) };

	add_text(container, PD_FEATURE_CPU_DESCRIPTION, pd_value_of_key(lines, "model name"));
	fclose(cpuinfo);
}

static void add_machine(struct pd_container *container)
{
	PD_LOCAL(pd_buf) body = { 0 };
	struct utsname system = { 0 };
	struct sysinfo memory = { 0 };

	uname(&system);
	add_text(container, PD_FEATURE_HOSTNAME, pd_text_of(system.nodename));
	add_text(container, PD_FEATURE_OS_RELEASE, pd_text_of(system.release));
	add_text(container, PD_FEATURE_ARCH, pd_text_of(system.machine));
	add_cpu_description(container);
	pd_put_u32(&body, get_nprocs_conf());
	pd_put_u32(&body, get_nprocs());
	add(container, PD_FEATURE_CPU_COUNT, &body);
	sysinfo(&memory);
	pd_put_u64(&body, (uint64_t)memory.totalram * memory.mem_unit >> 10);
	add(container, PD_FEATURE_TOTAL_MEMORY, &body);
}

static void add_command_line(struct pd_container *container, char **words)
{
	PD_LOCAL(pd_buf) body = { 0 };
	uint32_t count = 0;

	while (words[count])
		count++;
	pd_put_u32(&body, count);
	for (; *words; words++)
		pd_put_feature_string(&body, pd_text_of(*words));
	add(container, PD_FEATURE_COMMAND_LINE, &body);
}

static void add_groups(struct pd_container *container, const struct pd_event_specs *list)
{
	PD_LOCAL(pd_buf) body = { 0 };
	const struct pd_event_spec *events = list->all.items;
	uint32_t count = 0;

	pd_put_u32(&body, 0);
	for (size_t leader = 0, end = 0; leader < list->all.count; leader = end) {
		while (end < list->all.count && events[end].leader == leader)
			end++;
		if (end - leader < 2)
			continue;
		count++;
		pd_put_feature_string(&body, pd_text_of(events[leader].group));
		pd_put_u32(&body, leader);
		pd_put_u32(&body, end - leader);
	}
	memcpy(body.bytes, &count, sizeof(count));
	if (count)
		add(container, PD_FEATURE_GROUP_DESC, &body);
}

/* By how much this process's clock is ahead of the kernel's, in a time namespace. */
static int64_t namespace_offset(clockid_t clock)
{
	PD_LOCAL(pd_buf) offsets = { 0 };
	char *end;

	if (clock == CLOCK_REALTIME || clock == CLOCK_TAI ||
	    !pd_read_value(&offsets, "/proc/self/timens_offsets"))
		return 0;
	const char *name = clock == CLOCK_BOOTTIME ? "boottime" : "monotonic";
	const char *line = strstr(pd_buf_string(&offsets), name);

	if (!line)
		return 0;
	int64_t seconds = strtoll(line + strlen(name), &end, 10);

	return seconds * (int64_t)PD_NANOSECONDS + strtoll(end, NULL, 10);
}

static int64_t add_clock(struct pd_container *container, clockid_t clock)
{
	PD_LOCAL(pd_buf) body = { 0 };
	struct timespec resolution = { 0 };
	uint64_t ahead = namespace_offset(clock), wall = pd_clock_now(CLOCK_REALTIME);
	uint64_t time = clock == CLOCK_REALTIME ? wall : pd_clock_now(clock) - ahead;

	clock_getres(clock, &resolution);
	pd_put_u64(&body, pd_nanoseconds_of(resolution));
	add(container, PD_FEATURE_CLOCK_RESOLUTION, &body);
	pd_put_u32(&body, 1); /* the version */
	pd_put_u32(&body, clock);
	pd_put_u64(&body, wall);
	pd_put_u64(&body, time);
	add(container, PD_FEATURE_CLOCK_DATA, &body);
	return (int64_t)(wall - time);
}

int64_t pd_add_host_features(struct pd_container *container,
			     const struct pd_recorder_options *options)
{
	add_machine(container);
	add_text(container, PD_FEATURE_VERSION, PD_TEXT("pd-record " PD_VERSION));
	add_command_line(container, options->command_line);
	add_groups(container, &options->events);
	return add_clock(container, options->clock);
}
