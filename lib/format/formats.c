#include "format/formats.h"

#include "format/json.h"
#include "format/pprof/writer.h"
#include "format/script/writer.h"

struct pd_export {
	enum pd_export_format format;
	struct pd_output *output;
	const struct pd_names *names;
	struct pd_diag *diag;
	struct pd_json_export json;
	struct pd_script_export script;
	struct pd_pprof_profile profile;
	bool saw_totals;
};

bool pd_export_format_parse(const char *name, enum pd_export_format *format)
{
	static const char formats[][12] = { [PD_EXPORT_JSON] = "json",
					    [PD_EXPORT_PERF_SCRIPT] = "perf-script",
					    [PD_EXPORT_PPROF] = "pprof" };

	for (size_t i = 0; i < PD_COUNT(formats); i++) {
		if (!strcmp(name, formats[i])) {
			*format = i;
			return true;
		}
	}
	return false;
}

unsigned pd_export_needs(enum pd_export_format format)
{
	return PD_NEED_SYMBOL | PD_NEED_NAMED_FRAMES |
	       (format == PD_EXPORT_JSON ? PD_NEED_EXTRAS : 0);
}

bool pd_export_new(struct pd_export **made, enum pd_export_format format, struct pd_output *output,
		   struct pd_names *names, struct pd_diag *diag)
{
	if (format == PD_EXPORT_PPROF && output->is_terminal)
		return pd_fail_usage(diag,
				     "pprof is binary: use -o FILE or a pipe, not a terminal");
	*made = PD_NEW(pd_export);
	**made = (struct pd_export){ .format = format,
				     .output = output,
				     .names = names,
				     .diag = diag,
				     .json.names = names,
				     .script.names = names };
	return true;
}

void pd_export_free(struct pd_export *export)
{
	pd_json_export_release(&export->json);
	pd_script_export_release(&export->script);
	pd_pprof_profile_release(&export->profile);
	free(export);
}

bool pd_export_put(struct pd_export *export, const struct pd_record *record)
{
	if (export->format == PD_EXPORT_PPROF)
		return pd_pprof_profile_add(&export->profile, record, export->diag);
	if (record->kind != PD_SAMPLE)
		return true;
	export->saw_totals |= record->sample.count != 1;
	if (export->format == PD_EXPORT_JSON)
		pd_put_json_sample(&export->output->buf, &export->json, record);
	else
		pd_put_script_sample(&export->output->buf, &export->script, record);
	return pd_output_drain(export->output);
}

bool pd_export_finish(struct pd_export *export)
{
	if (export->format == PD_EXPORT_PERF_SCRIPT && export->saw_totals)
		pd_say(export->diag, PD_WARNING,
		       "perf script's text has no count=, so each total became one sample; a viewer "
		       "that ignores periods will show wrong shares: use --format pprof");
	return export->format != PD_EXPORT_PPROF ||
	       pd_write_pprof(export->output, &export->profile, export->names);
}
