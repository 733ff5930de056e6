#include "record/tracefs.h"

#include "record/privilege.h"
#include <errno.h>
#include <unistd.h>

#define USUAL_PLACE "/sys/kernel/tracing"

static char *find_root(const struct pd_event_sources *sources)
{
	PD_LOCAL(pd_buf) mounts = { 0 };

	if (sources->tracefs)
		return pd_format("%s", sources->tracefs);
	pd_read_value(&mounts, "/proc/self/mounts");
	char *root = pd_find_mount(pd_buf_text(&mounts), "tracefs", NULL);
	PD_AUTO_FREE char *debugfs = pd_find_mount(pd_buf_text(&mounts), "debugfs", NULL);

	if (root)
		return root;
	return debugfs ? pd_format("%s/tracing", debugfs) : pd_format(USUAL_PLACE);
}

char *pd_tracefs_events(const struct pd_event_sources *sources, struct pd_diag *diag)
{
	PD_AUTO_FREE char *root = find_root(sources);
	PD_AUTO_FREE char *events = pd_format("%s/events", root);

	if (!eaccess(events, R_OK | X_OK))
		return PD_MOVE(events);
	if (errno == EACCES)
		pd_fail(diag,
			"%s: no permission to read tracepoints; %s CAP_DAC_READ_SEARCH, or have the host's administrator run: "
			"mount -o remount,mode=750,gid=%u %s",
			root, pd_run_with(), (unsigned)getegid(), root);
	else
		pd_fail(diag,
			"tracepoints need tracefs, which is not mounted; %srun: "
			"mount -t tracefs nodev " USUAL_PLACE,
			pd_as_root());
	return NULL;
}

void pd_find_tracepoints(struct pd_keyset *found, const char *events_folder, const char *systems,
			 const char *names)
{
	PD_LOCAL(pd_keyset) matching_systems = { 0 };

	pd_find_names(&matching_systems, events_folder, systems);
	PD_EACH (system, matching_systems.keys) {
		PD_AUTO_FREE char *folder = pd_format("%s/%s", events_folder, system->bytes);
		PD_LOCAL(pd_keyset) matching_names = { 0 };

		pd_find_names(&matching_names, folder, names);
		PD_EACH (name, matching_names.keys) {
			PD_AUTO_FREE char *id = pd_format("%s/%s/id", folder, name->bytes);
			PD_AUTO_FREE char *both = pd_format("%s/%s", system->bytes, name->bytes);

			if (!access(id, F_OK))
				pd_keyset_add(found, both, strlen(both));
		}
	}
}

/* An event such as tracepoint/config=316/ gives only the number. */
static bool add_by_number(struct pd_keyset *recorded, const char *folder,
			  const struct pd_event_spec *event, struct pd_diag *diag)
{
	PD_LOCAL(pd_keyset) all = { 0 };
	PD_LOCAL(pd_buf) id = { 0 };
	uint64_t number;

	pd_find_tracepoints(&all, folder, "*", "*");
	PD_EACH (name, all.keys) {
		if (pd_read_value(&id, "%s/%s/id", folder, name->bytes) &&
		    pd_parse_decimal(pd_buf_text(&id), &number) && number == event->attr.config) {
			pd_keyset_add(recorded, name->bytes, name->length);
			return true;
		}
	}
	return pd_fail_usage(diag, "%s: no tracepoint has that number", event->name);
}

static bool put_file(struct pd_buf *body, const char *folder, const char *name, const char *suffix,
		     struct pd_diag *diag)
{
	PD_LOCAL(pd_buf) text = { 0 };

	if (!pd_read_value(&text, "%s/%s%s", folder, name, suffix))
		return pd_fail_errno(diag, "%s/%s%s: cannot read", folder, name, suffix);
	pd_put_char(&text, '\n');
	pd_put_u64(body, text.length);
	pd_put_text(body, pd_buf_text(&text));
	return true;
}

/* `system` ends in its slash. */
static bool put_formats(struct pd_buf *body, const char *folder, const struct pd_keyset *recorded,
			struct pd_text system, struct pd_diag *diag)
{
	uint32_t count = 0;

	PD_EACH (name, recorded->keys)
		count += pd_text_starts(*name, system);
	pd_put_u32(body, count);
	PD_EACH (name, recorded->keys)
		if (pd_text_starts(*name, system) &&
		    !put_file(body, folder, name->bytes, "/format", diag))
			return false;
	return true;
}

static bool put_systems(struct pd_buf *body, const char *folder, const struct pd_keyset *recorded,
			struct pd_diag *diag)
{
	PD_LOCAL(pd_keyset) systems = { 0 };

	PD_EACH (name, recorded->keys)
		if (!pd_text_starts(*name, PD_TEXT("ftrace/")))
			pd_keyset_add(&systems, name->bytes, strcspn(name->bytes, "/") + 1);
	if (!put_formats(body, folder, recorded, PD_TEXT("ftrace/"), diag))
		return false;
	pd_put_u32(body, systems.keys.count);
	PD_EACH (system, systems.keys) {
		pd_put(body, system->bytes, system->length - 1);
		pd_put_char(body, 0);
		if (!put_formats(body, folder, recorded, *system, diag))
			return false;
	}
	return true;
}

static bool put_head(struct pd_buf *body, const char *folder, struct pd_diag *diag)
{
	static const char signature[] = "\x17\x08\x44tracing0.6";
	static const char headers[][16] = { "header_page", "header_event" };

	pd_put(body, signature, sizeof(signature));
	pd_put_char(body, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	pd_put_char(body, sizeof(long));
	pd_put_u32(body, getpagesize());
	for (size_t i = 0; i < PD_COUNT(headers); i++) {
		pd_put(body, headers[i], strlen(headers[i]) + 1);
		if (!put_file(body, folder, headers[i], "", diag))
			return false;
	}
	return true;
}

/* Some tracepoints record a string as its address, which this table gives the text of. */
static void put_tail(struct pd_buf *body, const char *folder)
{
	PD_LOCAL(pd_buf) strings = { 0 };

	if (pd_read_value(&strings, "%s/../printk_formats", folder) && strings.length)
		pd_put_char(&strings, '\n');
	pd_put_u32(body, 0); /* kernel symbols */
	pd_put_u32(body, strings.length);
	pd_put_text(body, pd_buf_text(&strings));
	pd_put_u64(body, 0); /* thread names */
}

bool pd_put_tracing_data(struct pd_buf *body, const struct pd_event_specs *list,
			 struct pd_diag *diag)
{
	PD_LOCAL(pd_keyset) recorded = { 0 };
	PD_AUTO_FREE char *folder = NULL;

	PD_EACH (event, list->all) {
		if (event->attr.type != PERF_TYPE_TRACEPOINT)
			continue;
		if (!folder && !(folder = pd_tracefs_events(&list->sources, diag)))
			return false;
		if (event->tracepoint)
			pd_keyset_add(&recorded, event->tracepoint, strlen(event->tracepoint));
		else if (!add_by_number(&recorded, folder, event, diag))
			return false;
	}
	if (!folder)
		return true;
	if (!put_head(body, folder, diag) || !put_systems(body, folder, &recorded, diag))
		return false;
	put_tail(body, folder);
	return true;
}
