#include "view/flame/svg.h"

#include "base/parts_ahead.h"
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

enum {
	CROWD = 20000, /* boxes; a browser takes seconds to read many more */
	BOXES_IN_PART = 2048,
};

#define LONGEST_IN_NOTE 60  /* characters of a name */
#define CHARACTER_WIDTH 6.7 /* of 11px monospace */
#define NARROWEST_DRAWN 0.25

#define PART(name) ".incbin \"share/flame/" name "\"\n"

/* The script's parts are joined here, and share one scope. */
extern const char pd_flame_script[], pd_flame_page_style[];
/* clang-format off */
__asm__(".pushsection .rodata\n"
	".globl pd_flame_script, pd_flame_page_style\n"
	"pd_flame_script:\n"
	PART("data.js") PART("words.js") PART("nodes.js") PART("pattern.js") PART("search.js")
	PART("view.js") PART("draw.js") PART("table.js") PART("page.js") PART("input.js")
	".byte 0\n"
	"pd_flame_page_style:\n"
	PART("page.css")
	".byte 0\n"
	".popsection");
/* clang-format on */

struct picture {
	struct pd_buf *out;
	const struct pd_flame_style *style;
	const struct pd_names *names;
	const struct pd_flame_stacks *stacks;
	bool is_partial;
	pd_name event_title;
	struct pd_flame_layout layout;
	struct pd_flame_scale scale;
	unsigned width, height, footer;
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
	pd_putf(out, " data-margin=\"%d\" data-row=\"%d\"", MARGIN, ROW);
	pd_putf(out, " data-character=\"%g\" data-narrowest=\"%g\" data-source=\"%s\"%s%s%s\n",
		CHARACTER_WIDTH, PD_MIN(picture->narrowest, NARROWEST_DRAWN),
		sources[picture->scale.source], style->is_inverted ? " data-inverted=\"\"" : "",
		style->width ? "" : " data-fits-window=\"\"",
		style->min_width > 0 ? " data-pruned=\"\"" : "");
	pd_putf(out, " data-greatest-change=\"%.17g\" data-wait-colours=\"#%06x #%06x\"",
		picture->scale.source == PD_FLAME_OF_DIFF ? picture->layout.greatest_change : 0,
		PD_FLAME_BLOCKED_COLOUR, PD_FLAME_PREEMPTED_COLOUR);
	pd_put_string(out, " data-kind-colours=\"");
	for (int kind = 0; kind < PD_FLAME_KINDS; kind++)
		pd_putf(out, "%s#%06" PRIx32, kind ? " " : "", pd_flame_colour(kind, PD_TEXT("")));
	pd_put_string(out, "\"\n data-change-colours=\"");
	for (int step = -PD_FLAME_CHANGE_STEPS; step <= PD_FLAME_CHANGE_STEPS; step++)
		pd_putf(out, "#%06" PRIx32 "%s", pd_flame_change_colour(step),
			step < PD_FLAME_CHANGE_STEPS ? " " : "\">\n");
	pd_put_string(out,
		      "<style>@media (prefers-color-scheme: dark) { .paper { fill: #1c1b1a } "
		      "#title { fill: #ece8e1 } #summary, #legend { fill: #aaa398 } "
		      "#boxes rect, #legend rect { fill-opacity: 0.85 } }</style>\n"
		      "<rect class=\"paper\" width=\"100%\" height=\"100%\" fill=\"#fdfcfa\"/>\n");
	if (!style->omits_script) /* laying out a large picture that is about to go takes seconds */
		pd_put_string(
			out,
			"<script>document.documentElement.style.display = \"none\"</script>\n");
}

static void put_summary(struct picture *picture)
{
	const struct pd_flame_layout *layout = &picture->layout;
	bool is_diff = picture->scale.source == PD_FLAME_OF_DIFF;
	struct pd_buf *words = &picture->words;
	pd_name event = picture->event_title;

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
	if (layout->total.blocked + layout->total.preempted > 0) {
		pd_put_string(words, "; ");
		pd_put_flame_share(words, layout->total.blocked + layout->total.preempted,
				   layout->total.value);
		pd_put_string(words, " is waiting");
	}
	pd_put_string(words, picture->is_partial ? " (incomplete)" : "");
	move_words(picture);
}

static void put_header(struct picture *picture)
{
	const char *title = picture->scale.source == PD_FLAME_OF_DIFF ? "Differential flame graph"
								      : "Flame graph";
	struct pd_buf *out = picture->out;

	pd_putf(out, "<text id=\"title\" x=\"%d\" y=\"26\" font-size=\"17\" font-weight=\"bold\">",
		MARGIN);
	pd_put_xml(out, pd_text_of(picture->style->title ? picture->style->title : title));
	pd_putf(out, "</text>\n<text id=\"summary\" x=\"%d\" y=\"45\" fill=\"#6b655c\">", MARGIN);
	put_summary(picture);
	pd_put_string(out, "</text>\n");
}

static void put_most_grown(struct picture *picture)
{
	struct pd_flame_weight own;
	pd_name name = pd_flame_most_grown(&picture->layout, &own);

	if (!name)
		return;
	pd_putf(picture->out, "<text id=\"grown\" x=\"%d\" y=\"%d\">own cost grew most in ", MARGIN,
		22 + ROW);
	pd_put_flame_label(picture->out, pd_name_text(picture->names, name), LONGEST_IN_NOTE);
	pd_put_string(&picture->words, ": ");
	pd_put_flame_weight(&picture->words, &picture->scale, own);
	move_words(picture);
	pd_put_string(picture->out, "</text>\n");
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
		char meaning[24];
	} changes[] = { { -5, "own cost fell most" },
			{ -2, "fell" },
			{ 0, "unchanged" },
			{ 2, "grew" },
			{ 5, "grew most" } };
	unsigned x = MARGIN, seen = 0;

	pd_putf(picture->out, "<g id=\"legend\" transform=\"translate(0 %u)\" fill=\"#6b655c\">\n",
		picture->height - picture->footer);
	PD_EACH (box, picture->layout.boxes)
		seen |= 1U << pd_flame_kind(box->frame);
	if (picture->scale.source == PD_FLAME_OF_DIFF) {
		for (size_t i = 0; i < PD_COUNT(changes); i++)
			put_key(picture->out, &x, pd_flame_change_colour(changes[i].step),
				changes[i].meaning);
		put_most_grown(picture);
	} else if (picture->scale.source == PD_FLAME_OF_STREAM ||
		   (seen & ~(1U << PD_FLAME_NATIVE | 1U << PD_FLAME_UNKNOWN))) {
		for (size_t kind = 0; kind < PD_COUNT(kinds); kind++)
			if (seen & 1U << kind)
				put_key(picture->out, &x, pd_flame_colour(kind, PD_TEXT("")),
					kinds[kind]);
	}
	if (picture->layout.total.blocked > 0)
		put_key(picture->out, &x, PD_FLAME_BLOCKED_COLOUR, "blocked");
	if (picture->layout.total.preempted > 0)
		put_key(picture->out, &x, PD_FLAME_PREEMPTED_COLOUR, "preempted");
	pd_put_string(picture->out, "</g>\n");
}

static void put_rect(struct pd_buf *out, double x, uint32_t y, double width, uint32_t colour)
{
	pd_putf(out,
		"<rect x=\"%.2f\" y=\"%" PRIu32 "\" width=\"%.2f\" height=\"%d\" rx=\"2\" "
		"fill=\"#%06" PRIx32 "\"/>",
		x, y, width, ROW - 1, colour);
}

/* The right end of a box is coloured for the share of it that is waiting. */
static void put_rects(struct pd_buf *out, double x, uint32_t y, double width, uint32_t colour,
		      struct pd_flame_weight weight)
{
	double blocked = weight.blocked / weight.value * width;
	double waiting = (weight.blocked + weight.preempted) / weight.value * width;

	put_rect(out, x, y, width, colour);
	if (weight.preempted > 0)
		put_rect(out, x + width - waiting, y, waiting, PD_FLAME_PREEMPTED_COLOUR);
	if (weight.blocked > 0)
		put_rect(out, x + width - blocked, y, blocked, PD_FLAME_BLOCKED_COLOUR);
}

static double pixels_of(const struct picture *picture, double weight)
{
	return weight / picture->layout.total.value * (picture->width - 2 * MARGIN);
}

static uint32_t top_of(const struct picture *picture, const struct pd_flame_box *box)
{
	return HEADER + ROW * (picture->style->is_inverted ? box->level
							   : picture->layout.levels - box->level);
}

static void put_box(struct picture *picture, const struct pd_flame_box *box, struct pd_text name)
{
	struct pd_buf *out = picture->out;
	double x = MARGIN + pixels_of(picture, box->start),
	       width = pixels_of(picture, box->weight.value);
	uint32_t y = top_of(picture, box);
	uint32_t colour = picture->scale.source == PD_FLAME_OF_DIFF
				  ? pd_flame_change_colour(pd_flame_change_step(
					    box->own_change, picture->layout.greatest_change))
				  : pd_flame_colour(pd_flame_kind(box->frame), name);

	pd_put_string(out, "<g><title>");
	pd_put_flame_caption(&picture->words, &picture->scale, name, box->weight);
	move_words(picture);
	pd_put_string(out, "</title>");
	put_rects(out, x, y, width - PD_MIN(width / 4, 0.75), colour, box->weight);
	pd_put_flame_label(&picture->words, name, (size_t)(PD_MAX(width - 6, 0) / CHARACTER_WIDTH));
	if (picture->words.length)
		pd_putf(out, "<text x=\"%.2f\" y=\"%" PRIu32 "\">%.*s</text>", x + 3, y + ROW - 6,
			PD_TEXT_ARGS(pd_buf_text(&picture->words)));
	picture->words.length = 0;
	pd_put_string(out, "</g>\n");
}

/* In a crowd, a box under a pixel has no element or caption of its own. The script has them all. */
static bool is_sliver(const struct picture *picture, const struct pd_flame_box *box)
{
	return picture->layout.boxes.count > CROWD && !picture->style->omits_script &&
	       !picture->style->has_min_width && pixels_of(picture, box->weight.value) < 1;
}

static size_t put_boxes(const void *context, size_t first, size_t end, struct pd_buf *out)
{
	struct picture picture = *(const struct picture *)context;
	size_t i = first;

	picture.out = out;
	picture.words = (struct pd_buf){ 0 };
	for (; i < end && out->length < PD_FULL_PART; i++) {
		const struct pd_flame_box *box = &picture.layout.boxes.items[i];

		if (!is_sliver(&picture, box))
			put_box(&picture, box,
				pd_name_text(picture.names, pd_flame_name(box->frame)));
	}
	pd_buf_release(&picture.words);
	return i;
}

static void put_slivers(const void *context, size_t part, struct pd_buf *out)
{
	const struct picture *picture = context;
	size_t end = PD_MIN((part + 1) * BOXES_IN_PART, picture->layout.boxes.count), count = 0;

	for (size_t i = part * BOXES_IN_PART; i < end; i++) {
		const struct pd_flame_box *box = &picture->layout.boxes.items[i];

		if (!is_sliver(picture, box))
			continue;
		if (!count++)
			pd_putf(out, "<path fill=\"#%06" PRIx32 "\" d=\"",
				pd_flame_colour(PD_FLAME_UNKNOWN, PD_TEXT("")));
		double width = pixels_of(picture, box->weight.value);

		pd_putf(out, "M%.2f %" PRIu32 "h%.2fv%dh-%.2fz",
			MARGIN + pixels_of(picture, box->start), top_of(picture, box), width,
			ROW - 1, width);
	}
	pd_put_string(out, count ? "\"/>\n" : "");
}

static bool write_boxes(struct picture *picture, struct pd_output *output)
{
	struct pd_flame_box whole = { .frame = pd_flame_frame_of(PD_NONE, PD_FLAME_COMMAND),
				      .weight = picture->layout.total };
	size_t parts = pd_count_parts(picture->layout.boxes.count, BOXES_IN_PART);
	struct pd_crew *crew = picture->stacks->profile->crew;

	pd_put_string(picture->out,
		      "<g id=\"boxes\" font-family=\"monospace\" font-size=\"11\">\n");
	if (whole.weight.value > 0)
		put_box(picture, &whole, PD_TEXT("all"));
	if (!pd_write_rows(output, picture->layout.boxes.count, put_boxes, picture, crew) ||
	    !pd_write_parts(output, parts, put_slivers, picture, crew))
		return false;
	pd_put_string(picture->out, "</g>\n");
	return true;
}

static struct pd_text unit_of(const struct picture *picture, pd_name event_name)
{
	const struct pd_profile *profile = picture->stacks->profile;
	struct pd_text unit = event_name ? pd_profile_unit(profile, event_name) : PD_TEXT("");

	/* Where there are several events, --unit speaks of the one that is drawn. */
	if (picture->style->unit && event_name == picture->stacks->graphs.items[0].event)
		return pd_text_of(picture->style->unit);
	if (unit.length || !event_name)
		return unit;
	const struct pd_event_total *event = pd_profile_event(profile, event_name);
	struct pd_text name = pd_name_text(picture->names, event->name);

	if (event->weight)
		return pd_name_text(picture->names, event->weight);
	return event->title == event->name ? name : pd_event_stem(name);
}

static void lay_out(struct picture *picture, const struct pd_flame_graph *graph)
{
	const struct pd_flame_stacks *stacks = picture->stacks;

	pd_flame_layout_release(&picture->layout);
	picture->layout = (struct pd_flame_layout){ 0 };
	pd_flame_lay_out(&picture->layout, stacks, graph,
			 picture->style->min_width_is_percent
				 ? picture->style->min_width / 100
				 : picture->narrowest / (picture->width - 2 * MARGIN));
	picture->scale = (struct pd_flame_scale){ stacks->source, unit_of(picture, graph->event),
						  picture->layout.total };
	picture->event_title =
		graph->event ? pd_profile_event(stacks->profile, graph->event)->title : PD_NONE;
}

static bool write_script(struct picture *picture, struct pd_output *output)
{
	PD_LOCAL(pd_flame_packer) packer = { picture->names,
					     .crew = picture->stacks->profile->crew };
	struct pd_buf *out = picture->out;

	PD_EACH (graph, picture->stacks->graphs) {
		if (graph != picture->stacks->graphs.items)
			lay_out(picture, graph);
		pd_put_string(out, "<metadata class=\"event\" data-name=\"");
		pd_put_xml(out, pd_name_text(picture->names, picture->event_title));
		pd_put_string(out, "\" data-unit=\"");
		pd_put_xml(out, picture->scale.unit);
		pd_put_string(out, "\">");
		put_summary(picture);
		pd_put_string(out, "</metadata>\n");
		if (!pd_write_flame_data(&packer, output, &picture->layout,
					 picture->style->min_width > 0))
			return false;
	}
	pd_putf(out,
		"<style><![CDATA[\n%s]]></style>\n<script><![CDATA[\n\"use strict\";\n%s]]></script>\n",
		pd_flame_page_style, pd_flame_script);
	return true;
}

bool pd_write_flame(struct pd_output *output, const struct pd_flame_stacks *stacks,
		    const struct pd_flame_style *style, const struct pd_names *names)
{
	PD_LOCAL(picture) picture = { .out = &output->buf,
				      .style = style,
				      .names = names,
				      .stacks = stacks,
				      .is_partial = output->diag->partial };

	picture.width = style->width ? style->width : DEFAULT_WIDTH;
	double span = picture.width - 2 * MARGIN;

	picture.narrowest = !style->has_min_width         ? NARROWEST_DRAWN
			    : style->min_width_is_percent ? style->min_width * span / 100
							  : style->min_width;
	lay_out(&picture, &stacks->graphs.items[0]);
	picture.footer = FOOTER + (stacks->source == PD_FLAME_OF_DIFF ? ROW : 0);
	picture.height = HEADER + ROW * (picture.layout.levels + 1) + picture.footer;
	if (!picture.layout.columns.count)
		pd_say(output->diag, PD_WARNING, "there are no samples to draw");
	put_opening(&picture);
	if (!write_boxes(&picture, output))
		return false;
	put_legend(&picture);
	put_header(&picture);
	if (!style->omits_script && !write_script(&picture, output))
		return false;
	pd_put_string(&output->buf, "</svg>\n");
	return true;
}
