#include "store/jit.h"

#include "base/clock.h"
#include "base/cursor.h"
#include "base/file.h"

#include <endian.h>
#include <inttypes.h>
#include <sys/random.h>
#include <unistd.h>

/*
 * An id is this mark, random bytes, its maker's turn, its heir's, and its maker's pid; big-endian.
 */
#define MARK "pd-jit"

enum {
	MARK_SIZE = sizeof(MARK) - 1,
	PID_AT = PD_BUILD_ID_MAX - sizeof(uint32_t),
	HEIRS_TURN_AT = PID_AT - sizeof(uint16_t),
	TURN_AT = HEIRS_TURN_AT - sizeof(uint16_t),
	WORDS_BEFORE_START_TIME = 19, /* in /proc/PID/stat, after the name */
};

struct pd_build_id pd_jit_id_new(int32_t pid)
{
	struct pd_build_id id = { .bytes = MARK, .length = PD_BUILD_ID_MAX };
	uint64_t now = pd_clock_now(CLOCK_REALTIME);

	if (getrandom(id.bytes + MARK_SIZE, TURN_AT - MARK_SIZE, GRND_NONBLOCK) < 0)
		memcpy(id.bytes + MARK_SIZE, &now, TURN_AT - MARK_SIZE);
	return pd_jit_id_of_process(&id, pid);
}

bool pd_is_jit_id(const struct pd_build_id *id)
{
	return !memcmp(id->bytes, MARK, MARK_SIZE);
}

int32_t pd_jit_id_pid(const struct pd_build_id *id)
{
	return (int32_t)be32toh(PD_LOAD(uint32_t, id->bytes + PID_AT));
}

struct pd_build_id pd_jit_id_of_process(const struct pd_build_id *mapping, int32_t pid)
{
	struct pd_build_id id = pd_jit_id_inherited(mapping, 0);
	uint32_t bytes = htobe32(pid);

	if (pid != pd_jit_id_pid(mapping))
		memcpy(id.bytes + TURN_AT, mapping->bytes + HEIRS_TURN_AT, sizeof(uint16_t));
	memcpy(id.bytes + PID_AT, &bytes, sizeof(bytes));
	return id;
}

struct pd_build_id pd_jit_id_inherited(const struct pd_build_id *mapping, uint16_t turn)
{
	struct pd_build_id id = *mapping;

	turn = htobe16(turn);
	memcpy(id.bytes + HEIRS_TURN_AT, &turn, sizeof(turn));
	return id;
}

static struct pd_text read_about(int32_t pid, const char *name, struct pd_buf *contents)
{
	PD_AUTO_FREE char *path = pd_format("/proc/%" PRId32 "/%s", pid, name);

	pd_read_file(path, contents);
	return pd_buf_text(contents);
}

static uint64_t last_number(struct pd_text status, struct pd_text key, uint64_t otherwise)
{
	for (struct pd_text line; pd_text_split(&status, '\n', &line);) {
		const char *tab =
			pd_text_starts(line, key) ? memrchr(line.bytes, '\t', line.length) : NULL;

		if (tab)
			pd_parse_decimal(pd_text_after(line, tab + 1 - line.bytes), &otherwise);
	}
	return otherwise;
}

struct pd_running pd_running_with_pid(int32_t pid)
{
	PD_LOCAL(pd_buf) stat_file = { 0 }, status_file = { 0 };
	struct pd_text line = read_about(pid, "stat", &stat_file), word;
	const char *name_end = line.length ? memrchr(line.bytes, ')', line.length) : NULL;
	uint64_t ticks;

	if (!name_end)
		return (struct pd_running){ 0 };
	line = pd_skip_blanks(pd_text_after(line, name_end + 1 - line.bytes));
	for (int i = 0; i <= WORDS_BEFORE_START_TIME; i++)
		pd_text_split(&line, ' ', &word);
	struct pd_text status = read_about(pid, "status", &status_file);

	if (!status.length || !pd_parse_decimal(word, &ticks))
		return (struct pd_running){ 0 };
	return (struct pd_running){
		.started = pd_clock_now(CLOCK_REALTIME) - pd_clock_now(CLOCK_BOOTTIME) +
			   ticks * (PD_NANOSECONDS / sysconf(_SC_CLK_TCK)),
		.start_tick = ticks,
		.own_pid = (int32_t)last_number(status, PD_TEXT("NSpid:"), pid),
		.user = last_number(status, PD_TEXT("Uid:"), 0), /* the one that makes files */
	};
}

bool pd_is_map_owner_trusted(const struct stat *map, const struct pd_running *process)
{
	return !map->st_uid || map->st_uid == geteuid() || map->st_uid == process->user;
}
