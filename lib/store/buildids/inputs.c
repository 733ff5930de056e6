#include "store/buildids/inputs.h"

#include "model/path.h"

static bool read_source(struct pd_build_list *list, const struct pd_input_options *input,
			enum pd_hits hits, enum pd_emptiness emptiness, struct pd_diag *diag)
{
	struct pd_source *source = input->source;

	if (pd_source_fill(source, 1))
		return pd_data_format_of(source) ? pd_collect_builds(list, input, hits, diag)
						 : pd_build_list_read(list, source);
	if (emptiness == PD_EMPTY_IS_A_LIST && !source->is_cut)
		return !diag->failed;
	return pd_fail(diag, "%s: the input is empty%s", source->name,
		       emptiness == PD_EMPTY_NEEDS_ASKING
			       ? "; for a list that may be, as from --missing, give --allow-empty"
			       : "");
}

static bool read_input(struct pd_build_list *list, struct pd_input_options input, enum pd_hits hits,
		       enum pd_emptiness emptiness, struct pd_diag *diag)
{
	PD_AUTO(pd_source) source = NULL;
	const char *path = input.paths[0];

	if (pd_input_is_directory(path))
		return pd_collect_builds(list, &input, hits, diag);
	if (!pd_source_open(&source, path, diag))
		return false;
	input.source = source;
	return read_source(list, &input, hits, emptiness, diag);
}

bool pd_read_builds(struct pd_build_list *list, const struct pd_input_options *inputs,
		    enum pd_hits hits, enum pd_emptiness emptiness, struct pd_diag *diag)
{
	struct pd_input_options input = *inputs;

	input.path_count = 1;
	if (inputs->source)
		read_source(list, &input, hits, emptiness, diag);
	else
		for (; input.paths < inputs->paths + inputs->path_count && !diag->failed;
		     input.paths++)
			read_input(list, input, hits, emptiness, diag);
	pd_build_list_sort(list);
	return !diag->failed;
}

void pd_say_builds_without_id(const struct pd_build_list *list, enum pd_touch least_lost,
			      struct pd_diag *diag)
{
	int32_t pid;

	if (list->has_unnamed_jit)
		pd_say(diag, PD_WARNING,
		       "JIT code has no build-id, so no archive carries its names; "
		       "keep them in the recording with pd-resolve -b");
	for (pd_name path = 0; path < list->without_id.count; path++) {
		enum pd_touch touch = list->without_id.items[path];

		if (touch && !pd_path_is_jit(pd_name_text(list->names, path), &pid))
			pd_say(diag, least_lost && touch >= least_lost ? PD_LOSS : PD_WARNING,
			       "%s: left out, as the input has no build-id for it; record with "
			       "pd-record or perf record --buildid-mmap, and link with --build-id",
			       pd_name_text(list->names, path).bytes);
	}
}
