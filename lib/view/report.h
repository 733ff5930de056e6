/*
 * report: one profile, ranked and written in the view's format.
 */
#pragma once

#include "view/view.h"

bool pd_write_report(const struct pd_profile *profile, const struct pd_view *view,
		     struct pd_output *output);
