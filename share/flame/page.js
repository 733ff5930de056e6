// page: the HTML that takes the still picture's place, and keeps up with the view.

const HTML = "http://www.w3.org/1999/xhtml";
const HINT = isTouched ? "Tap a box to read it, and again to zoom in."
	: "Click a box to zoom in. Arrows select, Enter zooms, Backspace zooms out, o opens callers and callees, " +
		"/ searches, n goes to the next match, t shows the table, Esc resets.";
const MOST_LISTED = 2000;

// Its elements, by id.
const page = {};

function buildPage() {
	const [title, grown] = ["title", "grown"].map(id => document.getElementById(id)?.textContent);
	const part = (parent, tag, id, attributes, text, namespace) => page[id] = add(parent, tag, { id, ...attributes }, text, namespace);
	svg.replaceChildren(svg.querySelector(":scope > style:last-of-type"));
	svg.removeAttribute("viewBox");
	svg.setAttribute("class", "live");
	svg.removeAttribute("style");
	add(svg, "title", {}, title);
	const body = part(add(svg, "foreignObject", { width: "100%", height: "100%" }), "div", "page", {}, "", HTML);
	add(body, "meta", { name: "viewport", content: "width=device-width, initial-scale=1" });

	const header = add(body, "header"), heading = add(header, "div", { class: "heading" });
	part(heading, "h1", "title", {}, title);
	part(heading, "div", "summary");
	if (grown)
		part(heading, "div", "grown", {}, grown);
	const controls = add(header, "div", { class: "controls" });
	part(controls, "select", "event", { "aria-label": "Event" });
	part(controls, "select", "widths", { "aria-label": "Widths" });
	part(controls, "select", "colours", { "aria-label": "Colours" });
	part(controls, "button", "functions", {}, "Top functions");
	part(controls, "button", "reset", {}, "Whole graph");
	const finder = add(controls, "div", { class: "finder", role: "search" });
	part(finder, "input", "search", {
		placeholder: "Name or regular expression", "aria-label": "Search", autocapitalize: "off", spellcheck: false,
	});
	for (const [id, text, meaning] of [["case", "a=A", "Ignore case"], ["previous", "‹", "Previous match"], ["next", "›", "Next match"]])
		part(finder, "button", id, { title: meaning, "aria-label": meaning }, text);
	const notes = add(header, "div", { class: "notes" });
	part(notes, "div", "legend");
	part(notes, "div", "matched", { role: "status" });

	const main = add(body, "main");
	part(main, "div", "graph", { tabindex: 0, role: "application", "aria-label": `Flame graph. ${HINT}` });
	part(page.graph, "svg", "canvas", { "font-family": "monospace", "font-size": fontSize, "aria-hidden": true }, "", SVG);
	part(page.canvas, "g", "boxes");
	part(page.canvas, "g", "marks");
	for (const id of ["pointed", "cursor"])
		part(page.canvas, "rect", id, { height: rowHeight - 1, rx: 2 });
	part(main, "div", "table");

	const footer = add(body, "footer");
	part(footer, "div", "details", { role: "status" });
	const actions = add(footer, "div", { class: "controls" });
	part(actions, "select", "inside", { "aria-label": "Zoom into one of the next boxes" });
	part(actions, "button", "open", {}, "Callers and callees");
	part(body, "div", "tip", { hidden: "" });
}

function offer(select, choices, chosen, prefix) {
	if (String(select.choices) !== String(choices)) {
		select.choices = choices;
		select.replaceChildren();
		choices.forEach(value => add(select, "option", { value }, `${prefix}: ${value}`));
	}
	select.value = chosen;
	select.hidden = choices.length < 2;
}

// The selected box's children, widest first. However narrow one is, this list reaches it.
function nextBoxes() {
	return (view.selected ?? view.foci[0]).children.filter(hasWidth).sort((a, b) => measure(b.weight) - measure(a.weight));
}

function listNextBoxes() {
	if (page.inside.length === 1)
		for (const node of nextBoxes().slice(0, MOST_LISTED))
			add(page.inside, "option", {}, `${share(measure(node.weight), measure(node.parent.weight))} ${label(node.name, 80)}`);
}

function showSelected() {
	const { selected } = view, node = selected ?? view.foci[0], count = node.children.filter(hasWidth).length;
	outline(page.cursor, selected && boxOf(selected));
	page.details.textContent = selected ? account(selected) : HINT;
	page.details.className = selected ? "" : "hint";
	page.open.disabled = node.frame === ALL || !node.parent;
	page.inside.replaceChildren();
	add(page.inside, "option", {}, `${node instanceof Caller ? "Callers" : "Callees"} (${number(count)})`);
	page.inside.disabled = !count;
	if (document.activeElement === page.inside)
		listNextBoxes();
}

function showControls() {
	const { opened } = view;
	page.summary.textContent = view.event.summary + (opened ? `; callers above ${label(opened.name, 40)}, callees below` : "");
	offer(page.event, events.map(({ name }) => name), view.event.name, "Event");
	offer(page.widths, widthChoices(), view.widths, "Widths");
	offer(page.colours, isDiff ? [...COLOURINGS.keys()] : [], view.colours, "Colours");
	page.functions.setAttribute("aria-pressed", Boolean(view.order));
	page.case.setAttribute("aria-pressed", view.ignoresCase);
	page.reset.disabled = view.foci[0].frame === ALL;
	page.next.disabled = page.previous.disabled = !found.places?.length;
	if (page.search.value !== view.search)
		page.search.value = view.search;
	page.matched.textContent = searchReport();
	page.legend.replaceChildren();
	for (const [colour, meaning] of legendKeys())
		add(page.legend, "span", { style: `--key: ${colour}` }, meaning);
}

function hideTip() {
	page.tip.hidden = true;
	outline(page.pointed, null);
}

function showTip(box, { clientX, clientY }) {
	const { tip } = page, { clientWidth, clientHeight } = page.page;
	tip.textContent = (box.hidden > 1 ? `${number(box.hidden)} boxes too narrow to draw, such as\n` : "") + account(box.node);
	tip.hidden = false;
	tip.style.left = 0;
	const { width, height } = tip.getBoundingClientRect();
	tip.style.left = `${Math.max(0, Math.min(clientX + 12, clientWidth - width - margin))}px`;
	tip.style.top = `${Math.max(0, clientY + 20 + height > clientHeight ? clientY - 12 - height : clientY + 20)}px`;
	outline(page.pointed, box);
}

function refresh() {
	const wasFor = scene.root;
	search();
	showControls();
	showTable();
	draw();
	scene.root = view.foci[0].root;
	if (scene.root !== wasFor) // to the roots, or to an opened function in the middle
		page.graph.scrollTop = yOf(0) - (view.opened ? page.graph.clientHeight / 2 : 0);
	showSelected();
	hideTip();
}

function scrollToSelected() {
	if (view.selected)
		page.cursor.scrollIntoView({ block: "nearest", inline: "nearest" });
}

// Makes a change to the view, shows it, and notes it in the address.
function show(changeView, action = "") {
	changeView();
	refresh();
	writeAddress(action);
}

function showFunction(owner) {
	show(() => openFunction(owner));
}

