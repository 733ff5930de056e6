// draw: the boxes of a view, and which of them is at a point.

const SVG = "http://www.w3.org/2000/svg";
const isTouched = matchMedia("(pointer: coarse)").matches;
const margin = Number(settings.margin);
const rowHeight = isTouched ? 26 : Number(settings.row);
const fontSize = isTouched ? 12 : 11;
const THIN = 2; // pixels. Boxes under this share a path, since an element for each would be slow.
const CROWD = 20000; // in a view of more boxes, those under a pixel become marks
const MARK = 3; // the least width of a mark, and of the outline of the selected box
const STUB = rowHeight / 3; // the height of a mark that hides no match

// A box is { node, row, x, width }. A mark is one that stands for a run of `hidden` siblings of its node.
let scene = { boxes: [], marks: [], span: 1, top: 0 };

// Recorded text only ever becomes a text node or the value of a plain attribute.
function add(parent, tag, attributes = {}, text = "", namespace = parent.namespaceURI) {
	const element = document.createElementNS(namespace, tag);
	for (const name in attributes)
		element.setAttribute(name, attributes[name]);
	element.textContent = text;
	return parent.appendChild(element);
}

// 1 if a node's children are below it, and -1 if above.
function directionOf(node) {
	return node instanceof Callee && (view.opened || "inverted" in settings) ? 1 : -1;
}

const rowOf = node => node.level * directionOf(node);
const holdsMatch = node => Boolean(found.byFrame) && node.holdsMatch();

function layOut(focus, narrowest, most) {
	const { boxes, marks, span } = scene, scale = span / measure(focus.weight);
	const isDrawn = node => node.parent || node instanceof Callee; // an opened function is the root of both sides
	if (!hasWidth(focus))
		return;
	for (const node of focus.path.filter(isDrawn))
		boxes.push({ node, row: rowOf(node), x: margin, width: span, isOutside: node !== focus });
	for (const pending = [{ node: focus, x: margin, width: span }]; pending.length && boxes.length <= most;) {
		const parent = pending.pop();
		let { x } = parent, mark = null;
		for (const node of parent.node.children) {
			const width = measure(node.weight) * scale, box = { node, row: rowOf(node), x, width };
			x += width;
			if (!hasWidth(node))
				continue;
			const isVisible = width >= narrowest;
			if (isVisible) {
				boxes.push(box);
				pending.push(box);
				mark = null;
				if (width < MARK && found.byFrame?.[node.frame])
					marks.push({ ...box, hidden: 0, hasMatch: true });
				continue;
			}
			if (!mark)
				marks.push(mark = { ...box, hidden: 0, hasMatch: false, hasRoom: parent.width >= 10 * MARK });
			const hasMatch = holdsMatch(node);
			if (hasMatch === mark.hasMatch ? measure(node.weight) > measure(mark.node.weight) : hasMatch)
				Object.assign(mark, { node, hasMatch });
			mark.width = x - mark.x;
			mark.hidden++;
		}
	}
}

// The right end of a box is coloured for the share of it that is waiting. Gives [x, width, colour] for each layer.
function layersOf({ node, x, width: full }) {
	const width = full - Math.min(full / 4, 0.75), { weight } = node, layers = [[x, width, colourOf(node)]];
	const cover = (part, colour) => {
		const covered = part / measure(weight) * width;
		layers.push([x + width - covered, covered, colour]);
	};
	if (view.widths === "running" || layers[0][2] === MATCH_COLOUR)
		return layers;
	if (weight[PREEMPTED])
		cover(waitingOf(weight), PREEMPTED_COLOUR);
	if (weight[BLOCKED])
		cover(weight[BLOCKED], BLOCKED_COLOUR);
	return layers;
}

const yOf = row => (row - scene.top) * rowHeight;

function paint() {
	const paths = new Map(), height = rowHeight - 1;
	const trace = (x, y, width, tall, fill) => paths.set(fill, `${paths.get(fill) ?? ""}M${x} ${y}h${width}v${tall}h${-width}z`);
	page.boxes.replaceChildren();
	for (const box of scene.boxes) {
		const y = yOf(box.row);
		if (box.width < THIN) {
			layersOf(box).forEach(([x, width, fill]) => trace(x.toFixed(2), y, width.toFixed(2), height, fill));
			continue;
		}
		const group = add(page.boxes, "g", box.isOutside ? { class: "outside" } : {});
		const text = label(box.node.name, Math.floor((box.width - 6) / (Number(settings.character) * fontSize / 11)));
		for (const [x, width, fill] of layersOf(box))
			add(group, "rect", { x, y, width, height, rx: 2, fill });
		if (text)
			add(group, "text", { x: box.x + 3, y: y + rowHeight / 2 + 3 }, text);
	}
	paths.forEach((d, fill) => add(page.boxes, "path", { d, fill }));
	paths.clear();
	for (const { node, row, x, width, hasMatch } of scene.marks) {
		const tall = hasMatch ? height : STUB;
		trace(x, yOf(row) + (directionOf(node) < 0 ? height - tall : 0), width, tall, hasMatch ? MATCH_COLOUR : "#8d867c99");
	}
	page.marks.replaceChildren();
	paths.forEach((d, fill) => add(page.marks, "path", { d, fill }));
}

// The roots stay where they are on the screen.
function draw() {
	const { graph, canvas } = page, rootWasAt = canvas.getBoundingClientRect().top + yOf(0);
	const width = "fitsWindow" in settings ? graph.clientWidth : Number(svg.getAttribute("width"));
	const layOutAll = (narrowest, most) => {
		scene = { boxes: [], marks: [], span: Math.max(width - 2 * margin, 1) };
		view.foci.forEach(focus => layOut(focus, narrowest, most));
		return scene.boxes.length <= most;
	};
	if (!layOutAll(Number(settings.narrowest), Number(settings.narrowest) ? CROWD : Infinity))
		layOutAll(1, Infinity);
	scene.marks = scene.marks.filter(mark => mark.hasMatch || mark.hasRoom || mark.width >= THIN);
	for (const mark of scene.marks) {
		mark.width = Math.max(mark.width, MARK);
		mark.x = Math.min(mark.x, margin + scene.span - mark.width);
	}
	// One row more, for marks and for the outline of a box that is too narrow to draw.
	const rows = scene.boxes.map(({ row }) => row), growsUp = view.foci.some(focus => directionOf(focus) < 0);
	scene.top = rows.reduce((a, b) => Math.min(a, b), 0) - growsUp;
	const bottom = rows.reduce((a, b) => Math.max(a, b), 0) + (directionOf(view.foci[0]) > 0 ? 2 : 1);
	canvas.setAttribute("width", width);
	canvas.setAttribute("height", yOf(bottom));
	graph.className = view.opened ? "both" : growsUp ? "up" : "down";
	paint();
	graph.scrollTop += canvas.getBoundingClientRect().top + yOf(0) - rootWasAt;
}

// Where a node is, even if it is too narrow to draw. Null if the zoom leaves it out.
function boxOf(node) {
	const focus = view.foci.find(({ root }) => root === node.root), { path } = node, row = rowOf(node);
	if (focus.path[node.level] === node)
		return { row, x: margin, width: scene.span };
	if (path[focus.level] !== focus)
		return null;
	const scale = scene.span / measure(focus.weight);
	let x = margin;
	for (const step of path.slice(focus.level + 1))
		for (let i = 0, { children } = step.parent; children[i] !== step; i++)
			x += measure(children[i].weight) * scale;
	return { row, x, width: measure(node.weight) * scale };
}

function outline(rect, box) {
	const { row = 0, x = 0, width } = box ?? {};
	for (const [name, value] of Object.entries({ x, y: yOf(row), width: box ? Math.max(width, MARK) : 0 }))
		rect.setAttribute(name, value);
}

// The box or mark under a pointer, or else the nearest in its row that is within `reach` pixels.
function boxAt({ clientX, clientY }, reach = 0) {
	const { left, top } = page.canvas.getBoundingClientRect();
	const x = clientX - left, y = clientY - top, row = Math.floor(y / rowHeight) + scene.top;
	const isOn = mark => mark.hasMatch || (directionOf(mark.node) < 0 ? rowHeight - y % rowHeight : y % rowHeight) <= STUB + 1;
	let nearest = null;
	for (const box of [...scene.marks, ...scene.boxes, ...scene.marks.filter(isOn)]) { // the last of equals wins
		const distance = Math.max(box.x - x, x - box.x - box.width, 0);
		if (box.row === row && distance <= reach)
			[nearest, reach] = [box, distance];
	}
	return nearest;
}

