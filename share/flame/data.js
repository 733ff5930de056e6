// data: what the file holds. lib/view/flame/script_data.h describes it.

const svg = document.documentElement;
const settings = svg.dataset;
const isDiff = settings.source === "diff";
const isPruned = "pruned" in settings;

const KINDS = ["native", "inlined", "JIT", "kernel", "unknown", "command"];
const COMMAND = KINDS.indexOf("command");
const kindColours = settings.kindColours.split(" ");

// A weight is an array of these. OTHER is a stream's samples, or a comparison's value before.
const VALUE = 0, OTHER = 1, BLOCKED = 2, PREEMPTED = 3, PARTS = 4;

// Frames of one name are one function. A command is not the function that has its name.
const frames = [], functions = new Map();

function addFrame(name, kind, colour, key = kind === COMMAND ? `${name}\n` : name) {
	if (!functions.has(key))
		functions.set(key, { key, name, number: functions.size, frame: frames.length });
	return frames.push({ name, kind, colour, owner: functions.get(key) }) - 1;
}

// No recorded name holds a newline, so these keys are taken by none.
const LEFT_OUT = addFrame("", COMMAND, "", "\nleft out");
const events = [];
for (const element of svg.querySelectorAll(":scope > metadata")) {
	const text = element.textContent;
	if (element.matches(".event"))
		events.push({ ...element.dataset, summary: text, texts: [] });
	else if (element.matches(".stacks"))
		events.at(-1).texts.push(text);
	else
		for (const line of text.split("\n").slice(0, -1))
			addFrame(line.slice(10), Number(line[8]), line.slice(0, 7));
}
const ALL = addFrame("all", COMMAND, kindColours[COMMAND], "\nall");

// The call tree of an event. Place 0 is the whole, and what a place calls follows it, up to ends[place].
function readTree(text) {
	let room = 1, count = 1;
	for (let at = 0; at < text.length; at++)
		room += text[at] === " " ? 1 : text[at] === "\n" ? -PARTS : 0;
	const frameOf = new Int32Array(room), parents = new Int32Array(room), ends = new Int32Array(room);
	const own = Array.from({ length: PARTS }, () => new Float64Array(room)), path = [0];
	const weight = new Float64Array(PARTS), isUsed = [], kinds = new Set();

	function closeAbove(depth) {
		while (path.length > depth + 1)
			ends[path.pop()] = count;
	}

	for (let at = 0; at < text.length;) {
		for (let part = 0; part < PARTS; part++) {
			const end = text.indexOf(" ", at);
			weight[part] = Number(text.slice(at, end));
			at = end + 1;
		}
		for (let isFirst = true, code = 0; code !== 10; isFirst = false) {
			let number = 0;
			while ((code = text.charCodeAt(at++)) >= 48)
				number = number * 10 + code - 48;
			if (isFirst) {
				closeAbove(number);
			} else {
				frameOf[count] = number;
				parents[count] = path[path.length - 1];
				path.push(count++);
				kinds.add(frames[number].kind);
			}
		}
		for (let part = 0; part < PARTS; part++)
			if (weight[part])
				isUsed[part] = own[part][path[path.length - 1]] += weight[part];
	}
	closeAbove(-1);
	frameOf[0] = ALL;
	const total = own.map((values, part) => {
		const sums = isUsed[part] ? values.slice() : values;
		for (let place = isUsed[part] ? count - 1 : 0; place; place--)
			sums[parents[place]] += sums[place];
		return sums;
	});
	const whole = total.map(sums => sums[0]);
	return { count, frameOf, parents, ends, own, total, whole, kinds, hasWaits: waitingOf(whole) > 0 };
}

function treeOf(event) {
	return event.tree ??= readTree(event.texts.join(""));
}

function waitingOf(weight) {
	return weight[BLOCKED] + weight[PREEMPTED];
}

// `column` is a tree's `own` or `total`.
function weightAt(column, places) {
	return column.map(values => places.reduce((sum, place) => sum + values[place], 0));
}

// The places from `start` on that pass the test, but none inside another, so that a sample counts once.
function outermost(tree, start, test) {
	const found = [];
	for (let place = start; place < tree.ends[start];) {
		if (test(tree.frameOf[place])) {
			found.push(place);
			place = tree.ends[place];
		} else {
			place++;
		}
	}
	return found;
}

// Each function's own and total weight, in columns by the function's number.
function sumsOf(tree) {
	if (tree.sums)
		return tree.sums;
	const [own, total] = [0, 1].map(() => tree.own.map(() => new Float64Array(functions.size)));
	const countedUpTo = new Int32Array(functions.size);
	for (let place = 1; place < tree.count; place++) {
		const { number } = frames[tree.frameOf[place]].owner, isOutermost = place >= countedUpTo[number];
		for (let part = 0; part < PARTS; part++) {
			own[part][number] += tree.own[part][place];
			total[part][number] += isOutermost ? tree.total[part][place] : 0;
		}
		if (isOutermost)
			countedUpTo[number] = tree.ends[place];
	}
	return tree.sums = { own, total };
}

