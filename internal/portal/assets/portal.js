// Keeps output and jobs' states current, and checks an upload's size before it is sent. Every page works without this script.
"use strict";

// ask gives the answer as a document, or null if there is nothing new.
async function ask(address, headers) {
	let response;
	try {
		response = await fetch(address, { headers, signal: AbortSignal.timeout(60000) });
		return response.ok ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
	} catch {
		return null;
	} finally {
		document.getElementById("lost").hidden = response !== undefined && response.status !== 403;
	}
}

// repeat pauses longer after a slow round, so that open pages do not keep a busy head busy.
function repeat(milliseconds, round, pause = milliseconds) {
	setTimeout(async () => {
		const start = Date.now();
		try {
			if (!document.hidden) await round();
		} finally {
			repeat(milliseconds, round, Math.min(Math.max(milliseconds, 5 * (Date.now() - start)), 60000));
		}
	}, pause);
}

function showEnd(part) {
	const text = part.querySelector("pre");
	if (text) text.scrollTop = text.scrollHeight;
}

// Output stands still for a reader who has scrolled up or selected some.
function isHeld(part) {
	const text = part.querySelector("pre");
	return hasSelection(part) || (text && text.scrollHeight - text.scrollTop - text.clientHeight > 20);
}

async function followOutput() {
	for (const part of document.querySelectorAll("[data-tail]")) {
		const fresh = isHeld(part) ? null : await ask(part.dataset.tail, { "If-None-Match": part.dataset.version });
		if (fresh && !isHeld(part)) {
			patch(part, fresh.querySelector(".part"));
			showEnd(part);
		}
	}
}

async function renewPage() {
	const shown = document.querySelector("[data-live]");
	const fresh = shown && (await ask(location.href))?.getElementById(shown.id);
	if (!fresh || hasSelection(shown)) return;
	// Output that is on the page already is left to followOutput.
	const known = new Map([...shown.querySelectorAll("[data-tail]")].map(part => [part.dataset.key, part]));
	for (const part of fresh.querySelectorAll("[data-tail]")) {
		if (known.has(part.dataset.key)) part.replaceWith(known.get(part.dataset.key).cloneNode(true));
	}
	document.title = fresh.ownerDocument.title;
	patch(shown, fresh);
	for (const part of shown.querySelectorAll("[data-tail]")) if (!known.has(part.dataset.key)) showEnd(part);
}

for (const form of document.querySelectorAll("form[data-limit]")) {
	form.addEventListener("change", () => {
		let total = 0;
		for (const input of form.querySelectorAll("[type=file]")) {
			for (const file of input.files) total += file.size;
			const tooMuch = input.files.length > 0 && total > form.dataset.limit;
			input.setCustomValidity(tooMuch ? `The uploads pass their limit of ${form.dataset.limitText}. Copy large files with scp or rsync.` : "");
		}
	});
	const status = form.querySelector(".sending");
	form.addEventListener("submit", () => (status.textContent = "Sending…"));
	addEventListener("pageshow", () => (status.textContent = ""));
}

document.querySelectorAll("[data-tail]").forEach(showEnd);
repeat(2000, followOutput);
repeat(5000, renewPage);
