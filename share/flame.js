// The script of pd-flame's graphs: hover, zoom and search. lib/flame/data.h describes its input.
// It draws the boxes again for every view, so those too narrow at first appear when zoomed into.
// Recorded text only ever becomes a text node.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const HTML = "http://www.w3.org/1999/xhtml";
const MATCH_COLOUR = "#e964d4";

const svg = document.documentElement;
const header = document.getElementById("header");
const boxes = document.getElementById("boxes");
const settings = svg.dataset;
const margin = Number(settings.margin);
const rowHeight = Number(settings.row);
const isDiff = settings.source === "diff";
const isInverted = "inverted" in settings;

// ---- The data. Node 0 is the whole, and a node's descendants follow it, up to ends[node].

function linesOf(kind) {
	const parts = Array.from(svg.querySelectorAll(`metadata.${kind}`), part => part.textContent);
	return parts.join("").split("\n").slice(0, -1);
}

function readFrames() {
	const frames = linesOf("frames").map(line => ({ colour: line.slice(0, 7), name: line.slice(8) }));
	frames.push({ colour: "#e4ded2", name: "all" });
	return frames;
}

function readTree() {
	const lines = linesOf("stacks");
	let room = 1;
	for (const line of lines)
		for (let at = line.indexOf(" "); at >= 0; at = line.indexOf(" ", at + 1))
			room++;
	const frameOf = new Int32Array(room), parents = new Int32Array(room), ends = new Int32Array(room);
	const firstStacks = new Int32Array(room), values = new Float64Array(room), others = new Float64Array(room);
	const valueStarts = [0], otherStarts = [0], path = [0];
	let count = 1;

	function closeAbove(depth) {
		while (path.length > depth + 1) {
			const node = path.pop();
			ends[node] = count;
			values[parents[node]] += values[node];
			others[parents[node]] += others[node];
		}
	}

	lines.forEach((line, stack) => {
		const numbers = line.split(" "), value = Number(numbers[0]), other = Number(numbers[1]);
		closeAbove(Number(numbers[2]));
		for (let i = 3; i < numbers.length; i++) {
			frameOf[count] = Number(numbers[i]);
			parents[count] = path[path.length - 1];
			firstStacks[count] = stack;
			path.push(count++);
		}
		values[path[path.length - 1]] += value;
		others[path[path.length - 1]] += other;
		valueStarts.push(valueStarts[stack] + value);
		otherStarts.push(otherStarts[stack] + other);
	});
	closeAbove(0);
	ends[0] = count;
	frameOf[0] = frames.length - 1;
	return {
		frameOf, parents, ends, firstStacks,
		value: { weights: values, starts: valueStarts },
		other: { weights: others, starts: otherStarts },
	};
}

const frames = readFrames();
const tree = readTree();
const view = {
	focus: 0,
	measure: tree.value, // what widths stand for
	matches: null, // by frame
	levels: 0,
};

// ---- Words and colours, by the rules of lib/flame/look.c.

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

function amount(value, unit) {
	const scale = unit === "ns" && [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => value >= size);
	if (scale)
		return `${number(value / scale[0], true)} ${scale[1]}`;
	return (value > 0 && value < 0.1 ? fraction(value) : number(value, false)) + (unit && ` ${unit}`);
}

function share(part, whole) {
	return `${number(whole > 0 ? 100 * part / whole : 0, true)}%`;
}

function describe(value, other) {
	const parts = [amount(value, settings.unit), share(value, tree.value.weights[0])];
	if (settings.source === "stream")
		parts.unshift(amount(other, other === 1 ? "sample" : "samples"));
	if (!isDiff)
		return parts.join(", ");
	const change = other > 0 ? (value < other ? "-" : "+") + share(Math.abs(value - other), other) : "new";
	return `${amount(other, settings.unit)} → ${parts[0]}, ${change}, ` +
		`share ${share(other, tree.other.weights[0])} → ${parts[1]}`;
}

function caption(node) {
	return `${frames[tree.frameOf[node]].name} (${describe(tree.value.weights[node], tree.other.weights[node])})`;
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

function label(name, width) {
	const columns = Math.floor((width - 6) / Number(settings.character));
	if (columns < 3)
		return "";
	return startThatFits(name, columns) === name ? name : `${startThatFits(name, columns - 1)}…`;
}

const changeColours = settings.changeColours.split(" ");

function colour(node) {
	if (view.matches?.[tree.frameOf[node]])
		return MATCH_COLOUR;
	if (!isDiff)
		return frames[tree.frameOf[node]].colour;
	const after = tree.value.weights[node], before = tree.other.weights[node];
	const steps = (changeColours.length - 1) / 2;
	const step = Math.round(steps * Math.sqrt(Math.abs(after - before) / Math.max(after, before)));
	return changeColours[steps + (after < before ? -step : step)];
}

// ---- Drawing.

function add(parent, tag, attributes, text = "", namespace = SVG) {
	const element = document.createElementNS(namespace, tag);
	for (const name in attributes)
		element.setAttribute(name, attributes[name]);
	element.textContent = text;
	return parent.appendChild(element);
}

function visibleBoxes(span) {
	const { weights, starts } = view.measure, { focus } = view;
	const whole = weights[focus], origin = starts[tree.firstStacks[focus]];
	const least = whole * (Number(settings.narrowest) / span);
	const found = [], open = [];
	if (!(whole > 0))
		return found;
	for (let node = focus; node; node = tree.parents[node])
		open.push(tree.parents[node]);
	open.reverse().forEach((node, level) => found.push({ node, level, x: margin, width: span }));
	for (let node = focus; node < tree.ends[focus];) {
		if (weights[node] < least || !weights[node]) {
			node = tree.ends[node];
			continue;
		}
		while (node && open[open.length - 1] !== tree.parents[node])
			open.pop();
		const x = margin + (starts[tree.firstStacks[node]] - origin) / whole * span;
		found.push({ node, level: open.length, x, width: weights[node] / whole * span });
		open.push(node++);
	}
	return found;
}

// The picture only grows, and its roots stay where they are on the screen.
function makeRoom(levels) {
	const added = Math.max(levels - view.levels, 0);
	view.levels += added;
	const bottom = Number(settings.header) + rowHeight * (view.levels + 1);
	svg.setAttribute("height", bottom + Number(settings.footer));
	document.getElementById("legend").setAttribute("transform", `translate(0 ${bottom})`);
	if (!isInverted)
		window.scrollBy(0, added * rowHeight);
}

function draw() {
	const found = visibleBoxes(Math.max(svg.getBoundingClientRect().width - 2 * margin, 1));
	const drawn = document.createDocumentFragment();
	makeRoom(found.reduce((most, box) => Math.max(most, box.level), 0));
	for (const { node, level, x, width } of found) {
		const y = Number(settings.header) + rowHeight * (isInverted ? level : view.levels - level);
		const group = add(drawn, "g", node < view.focus ? { opacity: 0.55 } : {});
		const text = label(frames[tree.frameOf[node]].name, width);
		group.node = node;
		add(group, "rect", {
			x, y, width: width - Math.min(width / 4, 0.75), height: rowHeight - 1, rx: 2, fill: colour(node),
		});
		if (text)
			add(group, "text", { x: x + 3, y: y + rowHeight - 6 }, text);
	}
	boxes.replaceChildren(drawn);
	resetButton.disabled = !view.focus;
}

// ---- What the reader can do.

function zoom(node) {
	view.focus = node;
	tip.style.display = "none";
	draw();
	showMatched();
}

// A sample counts once, however many of its frames match.
function matchedWeights(from, to) {
	const sum = { value: 0, other: 0 };
	for (let node = from; node < to;) {
		if (!view.matches[tree.frameOf[node]]) {
			node++;
			continue;
		}
		sum.value += tree.value.weights[node];
		sum.other += tree.other.weights[node];
		node = tree.ends[node];
	}
	return sum;
}

function showMatched() {
	if (!view.matches)
		return;
	const { value, other } = matchedWeights(1, tree.ends[0]), { focus } = view;
	let text = `matched${"pruned" in settings ? " at least" : ""}: ${describe(value, other)}`;
	if (focus) {
		const inView = matchedWeights(focus, tree.ends[focus])[view.measure === tree.value ? "value" : "other"];
		text += `; ${share(inView, view.measure.weights[focus])} of this view`;
	}
	matched.textContent = text;
}

function search() {
	view.matches = null;
	matched.textContent = "";
	try {
		const pattern = searchField.value && new RegExp(searchField.value);
		if (pattern)
			view.matches = frames.slice(0, -1).map(frame => pattern.test(frame.name));
	} catch {
		matched.textContent = "not a regular expression";
	}
	showMatched();
	for (const group of boxes.children)
		group.firstChild.setAttribute("fill", colour(group.node));
}

function switchWidths(event) {
	view.measure = view.measure === tree.value ? tree.other : tree.value;
	event.target.textContent = `Widths: ${view.measure === tree.value ? "after" : "before"}`;
	zoom(view.measure.weights[view.focus] > 0 ? view.focus : 0);
}

function showTip(event) {
	const node = event.target.parentNode.node;
	tip.style.display = node === undefined ? "none" : "";
	if (node === undefined)
		return;
	tipText.textContent = caption(node);
	const { width, height } = tipText.getBoundingClientRect();
	const right = window.scrollX + Math.min(window.innerWidth, svg.getBoundingClientRect().width);
	const bottom = Math.min(window.scrollY + window.innerHeight, Number(svg.getAttribute("height")));
	tip.setAttribute("x", Math.max(0, Math.min(event.pageX + 12, right - width - margin)));
	tip.setAttribute("y", event.pageY + 20 + height > bottom ? event.pageY - 12 - height : event.pageY + 20);
}

function onKey(event) {
	const isFind = event.key === "f" && (event.ctrlKey || event.metaKey);
	if (isFind || (event.key === "/" && event.target !== searchField)) {
		event.preventDefault();
		searchField.focus();
		searchField.select();
	} else if (event.key === "Escape") {
		searchField.value = "";
		searchField.blur();
		search();
		zoom(0);
	}
}

// ---- Setting up.

add(svg, "style", {}, `
	#boxes g { cursor: pointer }
	#boxes g:hover rect { stroke: #24211d }
	#tip, #toolbar { pointer-events: none; overflow: visible }
	#tip div { width: fit-content; max-width: min(70ch, 90%); padding: 5px 8px; border-radius: 4px;
		background: #24211d; color: #fff; font-family: monospace; overflow-wrap: anywhere }
	#toolbar div { display: flex; justify-content: flex-end; gap: 6px; padding: 6px ${margin}px 0 }
	#toolbar div > * { pointer-events: auto; font: inherit }
	#search { width: 16em }
	#matched { background: #fdfcfa; padding-left: 1em }`);

const toolbar = add(header, "foreignObject", { id: "toolbar", width: "100%", height: settings.header });
const controls = add(toolbar, "div", {}, "", HTML);
if (isDiff)
	add(controls, "button", { id: "widths" }, "Widths: after", HTML).addEventListener("click", switchWidths);
const resetButton = add(controls, "button", { id: "reset" }, "Reset zoom", HTML);
const searchField = add(controls, "input",
	{ id: "search", placeholder: "Search by regular expression (/)", "aria-label": "Search" }, "", HTML);
const matched = add(add(toolbar, "div", {}, "", HTML), "span", { id: "matched" }, "", HTML);
const tip = add(svg, "foreignObject", { id: "tip", width: "100%", height: 1, style: "display: none" });
const tipText = add(tip, "div", {}, "", HTML);

add(svg, "title", {}, document.getElementById("title").textContent);
svg.removeAttribute("viewBox");
if ("fitsWindow" in settings) {
	svg.setAttribute("width", "100%");
	window.addEventListener("resize", draw);
}
boxes.addEventListener("click", event => zoom(event.target.parentNode.node));
resetButton.addEventListener("click", () => zoom(0));
searchField.addEventListener("input", search);
svg.addEventListener("mousemove", showTip);
svg.addEventListener("mouseleave", () => { tip.style.display = "none"; });
window.addEventListener("keydown", onKey);
window.addEventListener("scroll", () => header.setAttribute("transform", `translate(0 ${window.scrollY})`));
draw();
