#include "view/flame/svg.h"

#include "model/event.h"
#include "view/flame/captions.h"
#include "view/flame/script_data.h"

#include <inttypes.h>

/* In pixels. The script is told those that it needs. */
enum {
	DEFAULT_WIDTH = 1200,
	MARGIN = 12,
	HEADER = 58,
	FOOTER = 34,
	ROW = 18,
};

#define CHARACTER_WIDTH 6.7 /* of 11px monospace */
#define NARROWEST_DRAWN 0.25

extern const char pd_flame_script[];
__asm__(".pushsection .rodata\n"
	".globl pd_flame_script\n"
	"pd_flame_script: .incbin \"share/flame.js\"\n"
	".byte 0\n"
	".popsection");

struct picture {
	struct pd_buf *out;
	const struct pd_flame_style *style;
	const struct pd_names *names;
	struct pd_flame_layout layout;
	struct pd_flame_scale scale;
	unsigned width, height;
	double narrowest;
	struct pd_buf words; /* scratch */
};

static void picture_release(struct picture *picture)
{
	pd_flame_layout_release(&picture->layout);
	pd_buf_release(&picture->words);
}

static void move_words(struct picture *picture)
{
	pd_put_xml(picture->out, pd_buf_text(&picture->words));
	picture->words.length = 0;
}

static void put_opening(struct picture *picture)
{
	static const char sources[][8] = { [PD_FLAME_OF_FOLDED] = "folded",
					   [PD_FLAME_OF_DIFF] = "diff",
					   [PD_FLAME_OF_STREAM] = "stream" };
	const struct pd_flame_style *style = picture->style;
	struct pd_buf *out = picture->out;

	pd_putf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\" "
		"viewBox=\"0 0 %u %u\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#24211d\"\n",
		picture->width, picture->height, picture->width, picture->height);
	pd_putf(out, " data-margin=\"%d\" data-header=\"%d\" data-footer=\"%d\" data-row=\"%d\"",
		MARGIN, HEADER, FOOTER, ROW);
	pd_putf(out, " data-character=\"%g\" data-narrowest=\"%g\" data-source=\"%s\"%s%s%s\n",
		CHARACTER_WIDTH, PD_MIN(picture->narrowest, NARROWEST_DRAWN),
		sources[picture->scale.source], style->is_inverted ? " data-inverted=\"\"" : "",
		style->width ? "" : " data-fits-window=\"\"",
		style->min_width > 0 ? " data-pruned=\"\"" : "");
	pd_put_string(out, " data-unit=\"");
	pd_put_xml(out, picture->scale.unit);
	pd_put_string(out, "\" data-change-colours=\"");
	for (int step = -PD_FLAME_CHANGE_STEPS; step <= PD_FLAME_CHANGE_STEPS; step++)
		pd_putf(out, "#%06" PRIx32 "%s", pd_flame_change_colour(step),
			step < PD_FLAME_CHANGE_STEPS ? " " : "\">\n");
	pd_put_string(out, "<rect width=\"100%\" height=\"100%\" fill=\"#fdfcfa\"/>\n");
}

static void put_header(struct picture *picture, pd_name event, bool is_partial)
{
	const struct pd_flame_layout *layout = &picture->layout;
	bool is_diff = picture->scale.source == PD_FLAME_OF_DIFF;
	const char *title = is_diff ? "Differential flame graph" : "Flame graph";
	struct pd_buf *out = picture->out, *words = &picture->words;

	pd_putf(out,
		"<g id=\"header\"><rect width=\"100%%\" height=\"%d\" fill=\"#fdfcfa\"/>\n"
		"<text id=\"title\" x=\"%d\" y=\"26\" font-size=\"17\" font-weight=\"bold\">",
		HEADER - 4, MARGIN);
	pd_put_xml(out, pd_text_of(picture->style->title ? picture->style->title : title));
	pd_putf(out, "</text>\n<text id=\"summary\" x=\"%d\" y=\"45\" fill=\"#6b655c\">", MARGIN);
	if (event) {
		pd_put_text(words, pd_name_text(picture->names, event));
		pd_put_string(words, ": ");
	}
	if (!layout->columns.count) {
		pd_put_string(words, "no samples");
	} else {
		pd_put_string(words, event ? "" : "total: ");
		pd_put_flame_weight(words, &picture->scale, layout->total);
	}
	if (is_diff && layout->vanished > 0) {
		pd_put_string(words, "; ");
		pd_put_flame_share(words, layout->vanished, layout->total.other);
		pd_put_string(words, " of before is in stacks that are gone");
	}
	pd_put_string(words, is_partial ? " (incomplete)" : "");
	move_words(picture);
	pd_put_string(out, "</text></g>\n");
}

static void put_key(struct pd_buf *out, unsigned *x, uint32_t colour, const char *meaning)
{
	pd_putf(out,
		"<rect x=\"%u\" y=\"12\" width=\"12\" height=\"12\" rx=\"2\" fill=\"#%06" PRIx32
		"\"/><text x=\"%u\" y=\"22\">%s</text>\n",
		*x, colour, *x + 17, meaning);
	*x += 36 + 7 * strlen(meaning);
}

static void put_legend(struct picture *picture)
{
	static const char kinds[][8] = { "native", "inlined", "JIT", "kernel", "unknown" };
	static const struct {
		int step;
		char meaning[12];
	} changes[] = { { -4, "halved" }, { -2, "less" },   { 0, "unchanged" },
			{ 2, "more" },    { 4, "doubled" }, { 5, "new" } };
	unsigned x = MARGIN, seen = 0;

	pd_putf(picture->out, "<g id=\"legend\" transform=\"translate(0 %u)\" fill=\"#6b655c\">\n",
		picture->height - FOOTER);
	PD_EACH (box, picture->layout.boxes)
		seen |= 1U << pd_flame_kind(box->frame);
	if (picture->scale.source == PD_FLAME_OF_DIFF) {
		for (size_t i = 0; i < PD_COUNT(changes); i++)
			put_key(picture->out, &x, pd_flame_change_colour(changes[i].step),
				changes[i].meaning);
	} else if (picture->scale.source == PD_FLAME_OF_STREAM ||
		   (seen & ~(1U << PD_FLAME_NATIVE | 1U << PD_FLAME_UNKNOWN))) {
		for (size_t kind = 0; kind < PD_COUNT(kinds); kind++)
			if (seen & 1U << kind)
				put_key(picture->out, &x, pd_flame_colour(kind, PD_TEXT("")),
					kinds[kind]);
	}
	pd_put_string(picture->out, "</g>\n");
}

static void put_box(struct picture *picture, const struct pd_flame_box *box, struct pd_text name)
{
	struct pd_buf *out = picture->out;
	double span = picture->width - 2 * MARGIN, total = picture->layout.total.value;
	double x = MARGIN + box->start / total * span, width = box->weight.value / total * span;
	uint32_t row =
		picture->style->is_inverted ? box->level : picture->layout.levels - box->level;
	uint32_t y = HEADER + ROW * row;
	uint32_t colour = picture->scale.source == PD_FLAME_OF_DIFF
				  ? pd_flame_change_colour(pd_flame_change_step(box->weight))
				  : pd_flame_colour(pd_flame_kind(box->frame), name);

	pd_put_string(out, "<g><title>");
	pd_put_flame_caption(&picture->words, &picture->scale, name, box->weight);
	move_words(picture);
	pd_putf(out,
		"</title><rect x=\"%.2f\" y=\"%" PRIu32 "\" width=\"%.2f\" height=\"%d\" rx=\"2\" "
		"fill=\"#%06" PRIx32 "\"/>",
		x, y, width - PD_MIN(width / 4, 0.75), ROW - 1, colour);
	pd_put_flame_label(&picture->words, name, (size_t)(PD_MAX(width - 6, 0) / CHARACTER_WIDTH));
	if (picture->words.length)
		pd_putf(out, "<text x=\"%.2f\" y=\"%" PRIu32 "\">%.*s</text>", x + 3, y + ROW - 6,
			PD_TEXT_ARGS(pd_buf_text(&picture->words)));
	picture->words.length = 0;
	pd_put_string(out, "</g>\n");
}

static bool write_boxes(struct picture *picture, struct pd_output *output)
{
	struct pd_flame_box whole = { .frame = pd_flame_frame_of(PD_NONE, PD_FLAME_COMMAND),
				      .weight = picture->layout.total };

	pd_put_string(picture->out,
		      "<g id=\"boxes\" font-family=\"monospace\" font-size=\"11\">\n");
	if (whole.weight.value > 0)
		put_box(picture, &whole, PD_TEXT("all"));
	PD_EACH (box, picture->layout.boxes) {
		put_box(picture, box, pd_name_text(picture->names, pd_flame_name(box->frame)));
		if (!pd_output_drain(output))
			return false;
	}
	pd_put_string(picture->out, "</g>\n");
	return true;
}

static struct pd_text unit_of(const struct pd_flame_stacks *stacks,
			      const struct pd_flame_style *style, const struct pd_names *names)
{
	struct pd_text unit =
		stacks->event ? pd_profile_unit(stacks->profile, stacks->event) : PD_TEXT("");

	if (style->unit)
		return pd_text_of(style->unit);
	if (unit.length || !stacks->event)
		return unit;
	const struct pd_event_total *event = pd_profile_event(stacks->profile, stacks->event);
	struct pd_text name = pd_name_text(names, event->name);

	if (event->weight)
		return pd_name_text(names, event->weight);
	return event->title == event->name ? name : pd_event_stem(name);
}

bool pd_write_flame(struct pd_output *output, const struct pd_flame_stacks *stacks,
		    const struct pd_flame_style *style, const struct pd_names *names)
{
	PD_LOCAL(picture) picture = { .out = &output->buf, .style = style, .names = names };

	picture.width = style->width ? style->width : DEFAULT_WIDTH;
	double span = picture.width - 2 * MARGIN;

	picture.narrowest = !style->has_min_width         ? NARROWEST_DRAWN
			    : style->min_width_is_percent ? style->min_width * span / 100
							  : style->min_width;
	pd_flame_lay_out(&picture.layout, stacks, names,
			 style->min_width_is_percent ? style->min_width / 100
						     : picture.narrowest / span);
	picture.height = HEADER + ROW * (picture.layout.levels + 1) + FOOTER;
	picture.scale = (struct pd_flame_scale){ stacks->source, unit_of(stacks, style, names),
						 picture.layout.total };
	if (!picture.layout.columns.count)
		pd_say(output->diag, PD_WARNING, "there are no samples to draw");
	put_opening(&picture);
	if (!write_boxes(&picture, output))
		return false;
	put_legend(&picture);
	put_header(&picture,
		   stacks->event ? pd_profile_event(stacks->profile, stacks->event)->title
				 : PD_NONE,
		   output->diag->partial);
	if (!style->omits_script) {
		if (!pd_write_flame_data(output, &picture.layout, names, style->min_width > 0))
			return false;
		pd_putf(&output->buf, "<script><![CDATA[\n%s]]></script>\n", pd_flame_script);
	}
	pd_put_string(&output->buf, "</svg>\n");
	return true;
}
