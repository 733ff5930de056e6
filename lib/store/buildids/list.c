#include "store/buildids/list.h"

#include "base/escape.h"
#include "format/complaints.h"
#include "format/format.h"
#include "model/event.h"
#include "store/entry_names.h"

#include <inttypes.h>

void pd_build_list_release(struct pd_build_list *list)
{
	free(list->builds.items);
	free(list->without_id.items);
	pd_keyset_release(&list->seen);
}

void pd_build_list_add_without_id(struct pd_build_list *list, pd_name path, enum pd_touch touch)
{
	enum pd_touch *known = PD_SLOT(list->without_id, pd_name_keep(list->names, path));

	*known = PD_MAX(*known, touch);
}

void pd_build_list_add(struct pd_build_list *list, const struct pd_build_id *id, pd_name path)
{
	pd_build_list_add_twin(list, id, path, 0);
}

void pd_build_list_add_twin(struct pd_build_list *list, const struct pd_build_id *id, pd_name path,
			    uint32_t fingerprint)
{
	struct pd_build build = { *id, pd_name_text(list->names, path), fingerprint };
	size_t known = list->seen.keys.count;
	struct {
		uint8_t id[PD_BUILD_ID_MAX];
		pd_name path;
		uint32_t fingerprint;
	} key = { .path = pd_name_keep(list->names, path), .fingerprint = fingerprint };

	if (!id->length || pd_build_id_is_gone(id))
		return pd_build_list_add_without_id(list, path, PD_TOUCHED_BY_SAMPLE);
	memcpy(key.id, id->bytes, sizeof(key.id));
	if (pd_keyset_add(&list->seen, &key, sizeof(key)) == known)
		PD_PUSH(list->builds, build);
}

static int compare_lines(const struct pd_build *a, const struct pd_build *b)
{
	return pd_text_compare(a->path, b->path)
		       ?: memcmp(a->id.bytes, b->id.bytes, PD_BUILD_ID_MAX);
}

static int compare_builds(const void *left, const void *right)
{
	const struct pd_build *a = left, *b = right;

	return compare_lines(a, b) ?: PD_ORDER(b->fingerprint, a->fingerprint);
}

void pd_build_list_sort(struct pd_build_list *list)
{
	PD_SORT(list->builds, compare_builds);
}

bool pd_is_stream_and_no_list(struct pd_source *source)
{
	const struct pd_data_format *format = pd_data_format_of(source);
	struct pd_text rest = pd_without_byte_order_mark(source->window), line;
	struct pd_build_id id;

	/* A path may end in a number, as a folded stack does. */
	while (format && !strcmp(format->name, PD_FOLDED) && pd_text_split(&rest, '\n', &line)) {
		if (pd_build_id_parse(pd_take_word(&line), &id) && id.length >= PD_SHORTEST_ID &&
		    strchr("/[", line.length > 1 ? line.bytes[1] : ' '))
			return false;
	}
	return format;
}

static bool add_line(struct pd_build_list *list, struct pd_text line, size_t indent)
{
	struct pd_build_id id = { 0 };

	/* perf leaves the id's column blank for a file that has none. */
	if (indent <= 2 * PD_BUILD_ID_MAX) {
		if (!pd_build_id_parse(pd_take_word(&line), &id) || id.length < PD_SHORTEST_ID)
			return false;
		line = pd_skip_blanks(line);
	}
	pd_build_list_add(list, &id, line.length ? pd_intern_escaped(list->names, line) : PD_NONE);
	return true;
}

/* Else the builds after the first would pass for part of its path. */
static bool check_line_end(const struct pd_source *source, struct pd_text line)
{
	return !memchr(line.bytes, '\r', line.length) ||
	       pd_fail(source->diag, "%s:%" PRIu64 ": lines end in CR alone; save the list with LF",
		       source->name, source->line_number);
}

bool pd_build_list_read(struct pd_build_list *list, struct pd_source *source)
{
	struct pd_text line;
	uint64_t complaints = 0;
	bool is_list = false;

	while (!source->diag->failed && pd_source_line(source, &line)) {
		size_t indent = line.length - pd_skip_blanks(line).length;

		line = pd_without_blanks(line);
		if (!source->line_has_nul && (!line.length || line.bytes[0] == '#'))
			continue;
		if (!source->line_has_nul && add_line(list, line, indent)) {
			pd_source_line_was_useful(source);
			is_list = check_line_end(source, line);
		} else if (is_list) {
			pd_complain(source, &complaints, "%s",
				    source->line_has_nul
					    ? PD_ZEROED_LINE
					    : "the line does not start with a build-id in hex");
		} else {
			return pd_fail(source->diag,
				       "%s:%" PRIu64 ": this is not perf.data, a line stream or "
				       "a list of 'BUILDID PATH'",
				       source->name, source->line_number);
		}
	}
	pd_sum_up_complaints(source, complaints);
	return !source->diag->failed;
}

bool pd_build_list_write(const struct pd_build_list *list, struct pd_output *output)
{
	for (size_t i = 0; i < list->builds.count; i++) {
		const struct pd_build *build = &list->builds.items[i];

		if (i && !compare_lines(build - 1, build))
			continue;
		pd_put_string(&output->buf, pd_build_id_hex(&build->id).text);
		pd_put_char(&output->buf, ' ');
		if (build->path.length)
			pd_put_escaped(&output->buf, build->path, PD_ESCAPE_FIELD);
		else
			pd_put_char(&output->buf, '-');
		if (pd_text_ends(build->path, PD_TEXT(" "))) { /* or it would be read as padding */
			output->buf.length--;
			pd_put_string(&output->buf, "\\x20");
		}
		pd_put_char(&output->buf, '\n');
		if (!pd_output_drain(output))
			return false;
	}
	return true;
}
