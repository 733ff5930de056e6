// words: amounts, captions, labels and colours, by the rules of lib/view/flame/captions.c.

const twoDecimals = new Intl.NumberFormat("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

function number(value, withDecimals) {
	const text = twoDecimals.format(value < 1e15 ? Math.round(value * 100) / 100 : value);
	return withDecimals ? text : text.replace(/\.00$/, "");
}

function fraction(value) {
	let decimals = 2, scale = 100;
	for (; value * scale < 10 && decimals < 12; scale *= 10)
		decimals++;
	return (Math.round(value * scale) / scale).toFixed(decimals);
}

function amount(value, unit = view.event.unit) {
	const scale = unit === "ns" && [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => value >= size);
	if (scale)
		return `${number(value / scale[0], true)} ${scale[1]}`;
	return (value > 0 && value < 0.1 ? fraction(value) : number(value, false)) + (unit && ` ${unit}`);
}

function share(part, whole) {
	return `${number(whole > 0 ? 100 * part / whole : 0, true)}%`;
}

function change([after, before]) {
	if (!before)
		return after ? "new" : "none";
	return (after < before ? "-" : "+") + share(Math.abs(after - before), before);
}

function describe(weight) {
	const [value, other] = weight, { whole } = view.tree;
	const parts = [amount(value), share(value, whole[VALUE])];
	if (isDiff)
		return `${amount(other)} → ${parts[0]}, ${change(weight)}, share ${share(other, whole[OTHER])} → ${parts[1]}`;
	if (settings.source === "stream")
		parts.unshift(amount(other, other === 1 ? "sample" : "samples"));
	if (weight[BLOCKED])
		parts.push(`${amount(weight[BLOCKED])} blocked`);
	if (weight[PREEMPTED])
		parts.push(`${amount(weight[PREEMPTED])} preempted`);
	return parts.join(", ");
}

function caption(node) {
	return `${node.name} (${describe(node.weight)})`;
}

// The caption and, on a second line, what the box spent in itself. A caller's box has only what it passed on.
function account(node) {
	const { own } = node;
	if (!own || node.frame === ALL)
		return caption(node);
	const isNone = !own[VALUE] && !own[OTHER];
	return `${caption(node)}\nown: ${isNone ? "none" : describe(own)}`;
}

function startThatFits(name, columns) {
	let length = 0;
	for (const character of name) {
		columns -= character.codePointAt(0) < 0x2e80 ? 1 : 2;
		if (columns < 0)
			break;
		length += character.length;
	}
	return name.slice(0, length);
}

function label(name, columns) {
	if (columns < 3)
		return "";
	return startThatFits(name, columns) === name ? name : `${startThatFits(name, columns - 1)}…`;
}

const MATCH_COLOUR = "#e964d4";
const [BLOCKED_COLOUR, PREEMPTED_COLOUR] = settings.waitColours.split(" ");
const changeColours = settings.changeColours.split(" ");
const STEPS = (changeColours.length - 1) / 2;

function changeColour(after, before, greatest = Math.max(after, before)) {
	const step = greatest > 0 ? Math.round(STEPS * Math.sqrt(Math.min(Math.abs(after - before) / greatest, 1))) : 0;
	return changeColours[STEPS + (after < before ? -step : step)];
}

const RATIO_KEYS = { "-4": "halved", "-2": "less", "+0": "unchanged", "+2": "more", "+4": "doubled", "+5": "new" };

// The ways to colour a comparison, and what some of their steps mean.
const COLOURINGS = new Map([
	["own change", {
		of: ({ own, weight }) => changeColour(...(own ?? weight).slice(0, 2), Number(settings.greatestChange)),
		keys: { "-5": "own cost fell most", "-2": "fell", "+0": "unchanged", "+2": "grew", "+5": "grew most" },
	}],
	["total change", { of: ({ weight }) => changeColour(weight[VALUE], weight[OTHER]), keys: RATIO_KEYS }],
	["change of share", {
		of: ({ weight }) => changeColour(...[VALUE, OTHER].map(part => weight[part] / view.tree.whole[part] || 0)),
		keys: RATIO_KEYS,
	}],
]);

function colourOf(node) {
	if (found.byFrame?.[node.frame])
		return MATCH_COLOUR;
	return isDiff ? COLOURINGS.get(view.colours).of(node) : frames[node.frame].colour;
}

// Pairs of a colour and its meaning.
function legendKeys() {
	if (isDiff)
		return Object.entries(COLOURINGS.get(view.colours).keys)
			.map(([step, meaning]) => [changeColours[STEPS + Number(step)], meaning]);
	const { kinds, whole } = view.tree;
	const saysKinds = settings.source === "stream" || ["inlined", "JIT", "kernel"].some(kind => kinds.has(KINDS.indexOf(kind)));
	return [
		...KINDS.map((name, kind) => saysKinds && kind !== COMMAND && kinds.has(kind) && [kindColours[kind], name]),
		whole[BLOCKED] && [BLOCKED_COLOUR, "blocked"],
		whole[PREEMPTED] && [PREEMPTED_COLOUR, "preempted"],
	].filter(Boolean);
}

