// Renews a part of a page in place, for the script that follows this one.
"use strict";

// Selected text may be about to be copied, and must not change.
function hasSelection(main) {
	return !getSelection().isCollapsed && getSelection().containsNode(main, true);
}

// keyOf is the same for a row, link or section from one page to the next, wherever it has moved.
function keyOf(node) {
	const names = ["data-key", "id", "href", "class"].map(name => node.getAttribute?.(name));
	return `${node.nodeName} ${names.find(Boolean)}`;
}

// patch makes shown the same as fresh, and keeps the elements that both have.
// So focus, typed text, open details and scroll positions stay as they are.
function patch(shown, fresh) {
	if (shown.isEqualNode(fresh)) return;
	if (shown.nodeType !== Node.ELEMENT_NODE) {
		shown.data = fresh.data;
		return;
	}
	for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
		const value = fresh.getAttribute(name);
		if (name === "open" || value === shown.getAttribute(name)) continue;
		if (value === null) shown.removeAttribute(name);
		else shown.setAttribute(name, value);
	}
	patchChildren(shown, fresh);
}

function patchChildren(shown, fresh) {
	const unused = new Map();
	for (const child of shown.childNodes) {
		const key = keyOf(child);
		if (!unused.has(key)) unused.set(key, []);
		unused.get(key).push(child);
	}
	const children = [...fresh.childNodes].map(child => {
		const kept = unused.get(keyOf(child))?.shift();
		if (kept) patch(kept, child);
		return kept ?? child;
	});
	for (const child of [...unused.values()].flat()) child.remove();
	let next = shown.firstChild;
	for (const child of children) {
		// Moving an element takes its focus away, so the others move around it.
		if (child === next || child.contains(document.activeElement)) next = child.nextSibling;
		else shown.insertBefore(child, next);
	}
}
