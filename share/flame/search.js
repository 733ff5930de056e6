// search: which frames match, where they are, and how much they weigh.

let found = {};

// Text that some name holds is taken as it is, so that `JS:*fib` and `[unknown]` need no escapes.
function matchingFrames(text, ignoresCase) {
	const fold = name => ignoresCase ? name.toLowerCase() : name, wanted = fold(text);
	const where = test => frames.map(({ name }, frame) => frame !== ALL && frame !== LEFT_OUT && test(name));
	const holding = where(name => fold(name).includes(wanted));
	return holding.includes(true) ? holding : where(patternTest(text, ignoresCase));
}

function search() {
	const { tree, search: text, ignoresCase, widths } = view, asked = [tree, text, ignoresCase, widths];
	if (found.asked?.every((item, i) => item === asked[i]))
		return;
	found = { asked };
	if (!text)
		return;
	try {
		found.byFrame = matchingFrames(text, ignoresCase);
	} catch (error) {
		if (!(error instanceof Refusal))
			throw error;
		found.refusal = error.message;
		return;
	}
	const { byFrame } = found, { count, frameOf, parents } = tree;
	const atOrInside = new Uint8Array(count), atOrOutside = new Uint8Array(count), sizes = new Float64Array(count);
	const places = [], weight = [];
	for (let place = 1; place < count; place++) {
		if (byFrame[frameOf[place]]) {
			for (let part = 0; part < PARTS; part++)
				weight[part] = tree.total[part][place];
			sizes[place] = measure(weight);
		}
		if (sizes[place] > 0) {
			atOrInside[place] = 1;
			places.push(place);
		}
		atOrOutside[place] = byFrame[frameOf[place]] || atOrOutside[parents[place]];
	}
	for (let place = count - 1; place; place--)
		atOrInside[parents[place]] |= atOrInside[place];
	Object.assign(found, { atOrInside, atOrOutside, places, sizes, turn: -1 });
	found.weight = matchedWeight([0]);
}

// Of the samples that pass through these places, those with a match anywhere in their stack.
function matchedWeight(places) {
	const { tree } = view;
	return weightAt(tree.total, places.flatMap(place =>
		found.atOrOutside[place] ? [place] : outermost(tree, place, frame => found.byFrame[frame])));
}

// The node of the next match, or with -1 the one before. The widest comes first.
function nextMatch(step) {
	const { places, sizes } = found;
	if (!places?.length)
		return null;
	if (found.turn < 0)
		places.sort((a, b) => sizes[b] - sizes[a]);
	found.turn = (Math.max(found.turn, step < 0 ? 0 : -1) + step + places.length) % places.length;
	return nodeAt(view.tree, places[found.turn]);
}

function searchReport() {
	if (!found.byFrame)
		return found.refusal ?? "";
	if (!found.weight.some(Boolean))
		return isPruned ? "no match among the frames that were kept" : "no match";
	const [focus] = view.foci, count = found.places.length;
	const inView = focus.frame === ALL ? ""
		: `; ${share(measure(matchedWeight(focus.places)), measure(focus.weight))} of this view`;
	const turn = found.turn < 0 ? `${number(count)} ${count === 1 ? "box" : "boxes"}`
		: `${number(found.turn + 1)} of ${number(count)}`;
	return `matched${isPruned ? " at least" : ""}: ${describe(found.weight)}${inView} (${turn})`;
}

