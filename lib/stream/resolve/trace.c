/* The field `trace`. It is made here and not by the reader, as it may name kernel functions. */
#include "stream/resolve/lookup.h"

#include "base/escape.h"
#include "format/perfdata/parts.h"
#include "format/perfdata/recording.h"
#include "model/extras.h"

static bool put_function(void *context, struct pd_buf *out, uint64_t address, bool with_offset)
{
	struct pd_lookup *lookup = context;
	struct pd_scope scope = pd_lookup_scope(lookup, PD_MODE_KERNEL, address);
	struct pd_function function = pd_function_at(&lookup->locator, &scope, address);

	if (function.name == PD_UNKNOWN)
		return false;
	pd_put_text(out, pd_name_text(lookup->names, function.name));
	if (with_offset) {
		pd_put_string(out, "+0x");
		pd_put_hex(out, function.offset);
	}
	return true;
}

static bool has_trace(struct pd_text extras)
{
	struct pd_extra extra;

	return pd_find_extra(extras, PD_TEXT("trace"), &extra) &&
	       pd_text_is(extra.name, "trace"); /* and not f.trace */
}

bool pd_lookup_trace(struct pd_lookup *lookup)
{
	const struct pd_binary_origin *origin = lookup->record->binary;
	struct pd_sample *sample = &lookup->record->sample;
	struct pd_parts parts;

	if (!origin || !origin->bytes.length || !origin->event->tracepoint ||
	    pd_header_of(origin->bytes).type != PERF_RECORD_SAMPLE || has_trace(sample->extras) ||
	    !pd_parts_find(&parts, origin->event, origin->bytes, false))
		return false;
	struct pd_text payload = pd_part_body(&parts, PD_PART_RAW, sizeof(uint32_t));
	struct pd_kernel_texts kernel = { &origin->recording->formats.strings, put_function,
					  lookup };
	struct pd_buf *extras = &lookup->extras;

	if (!payload.length)
		return false;
	lookup->trace.length = extras->length = 0;
	pd_put_trace(&lookup->trace, origin->event->tracepoint, payload, &kernel);
	struct pd_text text = pd_buf_text(&lookup->trace);

	text.length -= pd_text_ends(text, PD_TEXT("\n"));
	pd_put_text(extras, sample->extras);
	pd_put_repeated(extras, '\t', !!extras->length);
	pd_put_string(extras, "trace=");
	pd_put_escaped(extras, pd_without_spaces(text), PD_ESCAPE_FIELD);
	sample->extras = pd_buf_text(extras);
	return true;
}
