#include "model/value.h"

void pd_put_value(struct pd_buf *out, const struct pd_names *names, struct pd_value value)
{
	if (value.holding == PD_HOLDS_NAME)
		pd_put_with_slack(out, pd_name_field(names, value.name));
	else if (value.holding == PD_HOLDS_FRAMES)
		pd_put_stack_list(out, names, value.frames, value.list);
	else if (value.holding == PD_HOLDS_SIGNED)
		pd_put_signed(out, (int64_t)value.number);
	else if (value.holding == PD_HOLDS_SPELLING && value.spelling.length)
		pd_put_text(out, value.spelling);
	else if (value.holding != PD_HOLDS_UNSIGNED)
		pd_put_char(out, '-');
	else if (value.type == PD_TYPE_ADDRESS)
		pd_put_hex(out, value.number);
	else if (value.type == PD_TYPE_TIME)
		pd_put_seconds(out, value.number);
	else
		pd_put_decimal(out, value.number);
}
